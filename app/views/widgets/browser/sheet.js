
// The browser's half of sheet.py. The scripts in this folder are joined into one module.

// For each kind of element, a function (sheet, id, properties) => { node, show(properties) }.
const kinds = {}

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children)
  return node
}

class Sheet {
  constructor(model, view, container) {
    Object.assign(this, { model, view, container })
    this.parts = new Map()
    this.lastSent = new Map() // by element: the number of its last message
    this.unheard = new Map() // by message: what to call once the server has heard it
    this.unanswered = new Map() // likewise, for a reply
    this.turn = Date.now() // Higher than any number that an earlier page gave the same server.
    this.heard = 0
    this.typing = null // Sends the box that is being typed in.
    this.listeners = []
    this.restoring = []
  }

  // Resolves once the server has acted on the value.
  send(id, value, waiting = this.unheard) {
    const turn = ++this.turn
    this.lastSent.set(id, turn)
    this.model.send_msg(JSON.stringify([turn, id, value ?? null]))
    this.listeners.forEach((listen) => listen())
    return new Promise((resolve) => waiting.set(turn, resolve))
  }

  // Resolves with the server's reply.
  ask(id, value) {
    return this.send(id, value, this.unanswered)
  }

  // For what the user does. Whatever they have just typed goes first.
  act(id, value, waiting) {
    this.typing?.()
    return this.send(id, value, waiting)
  }

  awaits(id) {
    return (this.lastSent.get(id) ?? 0) > this.heard
  }

  update({ root, changes = {}, heard, replies = {} }) {
    this.heard = heard
    const changed = Object.entries(changes).map(([id, properties]) => this.merge(+id, properties))
    for (const part of changed) if (!part.properties.hidden) this.show(part)
    for (const part of changed) if (part.node) part.node.hidden = part.node.inert = part.properties.hidden
    for (const part of this.parts.values()) if (part.node && !part.node.parentNode) this.place(part)
    if (this.parts.has(root) && this.container.firstChild !== this.parts.get(root).node)
      this.container.replaceChildren(this.parts.get(root).node)
    for (const [turn, resolve] of this.unheard) if (turn <= heard) this.unheard.delete(turn), resolve()
    for (const [turn, reply] of Object.entries(replies)) {
      this.unanswered.get(+turn)?.(reply)
      this.unanswered.delete(+turn)
    }
    this.listeners.forEach((listen) => listen())
  }

  merge(id, properties) {
    if (!this.parts.has(id)) this.parts.set(id, { id, properties: {} })
    const part = this.parts.get(id)
    Object.assign(part.properties, properties)
    for (const child of properties.children ?? []) this.merge(child, {}).parent = part
    return part
  }

  // An element is built when it is first shown.
  show(part) {
    const { properties } = part
    if (!part.node) Object.assign(part, kinds[properties.kind](this, part.id, properties))
    part.node.className = `${properties.kind} ${properties.css}`
    part.show(properties)
    part.alert?.remove()
    part.alert = properties.problem && make("p", { className: "card error problem", role: "alert" })
    if (part.alert) part.alert.append(properties.problem), part.node.after(part.alert)
    else part.alert = null
  }

  place({ id, node, parent }) {
    if (!parent?.node) return
    const siblings = parent.properties.children
    const later = siblings.slice(siblings.indexOf(id) + 1).map((other) => this.parts.get(other).node)
    parent.node.insertBefore(node, later.find((other) => other?.parentNode === parent.node) ?? null)
  }

  mountPanes() {
    const panes = this.model.get_child("panes")
    for (const part of this.parts.values()) part.mount?.(panes[part.properties.place])
  }
}

// Dims what has been waiting a while for a newer result. `mark` names the one on show, or is false.
function dimmer(node) {
  let last, timer
  return (mark) => {
    if (mark === last) return
    last = mark
    clearTimeout(timer)
    node.toggleAttribute("data-busy", false)
    if (mark) timer = setTimeout(() => node.toggleAttribute("data-busy", true), 350)
  }
}

kinds.box = (sheet, id, { tag, steady }) => {
  const node = make(tag ?? "div")
  let height = 0 // While it is `steady`, it does not shrink, so its neighbours stay put.
  if (steady !== undefined) new ResizeObserver(() => (height = node.offsetHeight)).observe(node)
  const show = ({ text, role, name, progress, steady }) => {
    if (steady !== undefined) node.style.minHeight = steady && height ? `${height}px` : ""
    if (text !== undefined && node.textContent !== text) node.textContent = text
    Object.assign(node, { role: role ?? null, ariaLabel: name ?? null })
    if (progress !== undefined) node.style.setProperty("--progress", `${100 * progress}%`)
  }
  return { node, show }
}

kinds.table = () => {
  const table = make("table")
  const row = (cells, at) =>
    make("tr", {}, ...cells.map((textContent) => make(at ? "td" : "th", { textContent })))
  return { node: make("div", {}, table), show: ({ rows }) => table.replaceChildren(...rows.map(row)) }
}

kinds.swatches = () => {
  const node = make("ul")
  const item = ([meaning, colour]) => make("li", {}, make("i", { style: `background: ${colour}` }), meaning)
  return { node, show: ({ rows }) => node.replaceChildren(...rows.map(item)) }
}

kinds.image = () => {
  const node = make("img")
  return { node, show: ({ address, name }) => Object.assign(node, { src: address, alt: name }) }
}

kinds.outline = () => {
  const node = make("div", { ariaHidden: true }, make("div"))
  const show = ({ heights }) => {
    // The inner box is half as tall again, so that a curve may overshoot either way.
    const points = heights.map((y, at) => `${(100 * at) / (heights.length - 1)}% ${(1.25 - y) / 0.015}%`)
    node.firstChild.style.clipPath = `polygon(0 100%, ${points}, 100% 100%)`
  }
  return { node, show }
}

kinds.notes = (sheet, id) => {
  const node = make("ul")
  const item = ([text, label, open], at) => {
    const words = make("span", { textContent: `${text} `, className: open ? "whole" : "" })
    const button = make("button", { textContent: label, className: "link", ariaExpanded: open })
    button.onclick = () => sheet.act(id, at).then(() => node.children[at]?.lastChild.focus())
    return make("li", {}, words, label ? button : "")
  }
  return { node, show: ({ rows }) => node.replaceChildren(...rows.map(item)) }
}

kinds.plot = (sheet, id, { keys }) => {
  const [canvas, key, words] = ["canvas", "key", "waiting"].map((className) => make("div", { className }))
  const node = make("div", { role: "group" }, canvas, key, words)
  if (keys.length) node.tabIndex = 0
  node.onkeydown = (event) => {
    if (event.target !== node || !keys.includes(event.key) || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    sheet.act(id, { key: event.key })
  }
  if (matchMedia("(pointer: coarse)").matches) sheet.send(id, { touch: true })
  const tick = ([share, textContent]) => make("span", { textContent, style: `bottom: ${100 * share}%` })
  const dim = dimmer(node)
  const show = ({ waiting, name, height, legend, busy }) => {
    dim(busy)
    if (waiting === null) key.hidden = !legend
    if (legend) {
      // An end that values lie beyond comes to a point, in its own colour.
      const [low, high] = [0, -1].map((end) => (legend.beyond.at(end) ? legend.colours.at(end) : "#0000"))
      const style = `background: linear-gradient(to top, ${legend.colours}); --low: ${low}; --high: ${high}`
      key.replaceChildren(make("p", {}, legend.label), make("div", { style }, ...legend.ticks.map(tick)))
    }
    words.textContent = waiting ?? ""
    node.toggleAttribute("data-empty", waiting !== null)
    node.ariaLabel = name
    if (height) node.style.height = `${height}px`
  }
  const mount = (pane) => pane && canvas.firstChild !== pane && canvas.replaceChildren(pane)
  return { node, show, mount }
}

function render({ model, view, el }) {
  const sheet = new Sheet(model, view, el)
  el.append(make("p", { className: "starting" }, "Starting. This needs a running server or kernel."))
  model.on("msg:custom", (message) => sheet.update(JSON.parse(message)))
  model.on("panes", () => sheet.mountPanes())
  // A reloaded notebook draws its output before it has found its kernel again.
  const greet = (name, wait) => {
    if (sheet.heard) return
    sheet.send("hello", name)
    setTimeout(greet, wait, name, 1.2 * wait)
  }
  setTimeout(() => (mendPanel(view), greet(sheet.turn, 500)))
}
