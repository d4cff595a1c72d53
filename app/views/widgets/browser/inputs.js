
// The browser's half of inputs.py. These are its own controls, so keyboards and phones work.

// A control under its label.
function labelled(control) {
  const words = make("span")
  const node = make("div", {}, make("label", {}, words, control))
  const show = ({ label, enabled }) => {
    words.textContent = control.ariaLabel = label
    control.disabled = !enabled
  }
  return { node, show }
}

kinds.button = (sheet, id) => {
  const node = make("button", { onclick: () => sheet.act(id) })
  const show = ({ label, enabled, name, pressed }) => {
    Object.assign(node, { textContent: label, ariaLabel: name ?? null, title: name ?? "" })
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    Object.assign(node, { ariaDisabled: !enabled, ariaPressed: pressed ?? null })
  }
  return { node, show }
}

kinds.switch = (sheet, id) => {
  const box = make("input", { type: "checkbox", role: "switch" })
  box.onchange = () => sheet.act(id, box.checked)
  const field = labelled(box)
  const show = (properties) => {
    field.show(properties)
    if (!sheet.awaits(id)) box.checked = properties.value
  }
  return { node: field.node, show }
}

kinds.select = (sheet, id) => {
  const menu = make("select", { onchange: () => sheet.act(id, menu.value) })
  const field = labelled(menu)
  let offered
  const show = (properties) => {
    field.show(properties)
    const value = sheet.awaits(id) ? menu.value : properties.value
    if (offered !== properties.options) {
      offered = properties.options
      menu.replaceChildren(...offered.map((text) => new Option(text, text)))
    }
    menu.value = value
  }
  return { node: field.node, show }
}

kinds.entry = (sheet, id, { longest, lines, hint }) => {
  const box = lines ? make("textarea", { rows: lines }) : make("input", { type: "text" })
  Object.assign(box, { maxLength: longest, placeholder: hint ?? "", autocomplete: "off" })
  Object.assign(box, { spellcheck: false, autocapitalize: "off" })
  const field = labelled(box)
  const commit = () => {
    if (sheet.typing !== commit) return
    sheet.typing = null
    sheet.send(id, box.value)
  }
  box.addEventListener("input", () => (sheet.typing = commit))
  box.onblur = commit
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !lines) commit()
  }
  const show = (properties) => {
    field.show(properties)
    if (!sheet.awaits(id) && sheet.typing !== commit) box.value = properties.value
  }
  return { node: field.node, show, box, commit }
}

kinds.search = (sheet, id, properties) => {
  const entry = kinds.entry(sheet, id, properties)
  const { box, node } = entry
  const list = node.appendChild(make("ul", { role: "listbox", id: `list-${id}`, hidden: true }))
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false })
  box.setAttribute("aria-controls", list.id)
  let at = -1
  const offer = (names) => {
    const option = (textContent, place) => make("li", { textContent, role: "option", id: `${list.id}-${place}` })
    list.replaceChildren(...names.map(option))
    list.hidden = !(box.ariaExpanded = names.length > 0)
    at = -1
  }
  const pick = (option) => {
    if (option) box.value = option.textContent
    offer([])
    entry.commit()
  }
  box.oninput = async () => {
    const typed = box.value
    const names = await sheet.ask(id, { typed })
    if (typed === box.value && sheet.typing === entry.commit) offer(names)
  }
  box.onblur = () => pick()
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.key === "Enter") pick(list.children[at])
    if (event.key === "Escape") offer([])
    if (!step || list.hidden) return
    event.preventDefault()
    at = Math.min(Math.max(at + step, 0), list.children.length - 1)
    for (const option of list.children) option.ariaSelected = option === list.children[at]
    box.setAttribute("aria-activedescendant", list.children[at].id)
    list.children[at].scrollIntoView({ block: "nearest" })
  }
  list.onmousedown = (event) => event.preventDefault() // The box keeps the focus.
  list.onclick = (event) => event.target !== list && pick(event.target)
  return entry
}

kinds.choice = (sheet, id, { options, tabs }) => {
  const button = (textContent) => make("button", { textContent, role: tabs ? "tab" : null })
  const buttons = options.map(button)
  const node = make("div", { role: tabs ? "tablist" : "group" }, ...buttons)
  node.onclick = ({ target }) => target !== node && sheet.act(id, target.textContent)
  node.onkeydown = ({ key, target }) =>
    ({ ArrowLeft: target.previousSibling, ArrowRight: target.nextSibling })[key]?.focus()
  const show = ({ label, value, enabled }) => {
    node.ariaLabel = label
    for (const button of buttons) {
      button[tabs ? "ariaSelected" : "ariaPressed"] = button.textContent === value
      button.ariaDisabled = !enabled
    }
  }
  return { node, show }
}

// A range with its marks. `moved` hears of every position.
function track([min, max, step], moved) {
  const range = make("input", { type: "range", min, max, step })
  range.oninput = () => moved(range.valueAsNumber)
  const scale = make("div", { className: "marks", ariaHidden: true })
  const share = (position) => `${(100 * (position - min)) / (max - min)}%`
  const mark = ([position, textContent]) => make("span", { textContent, style: `left: ${share(position)}` })
  const show = ({ label, marks, band, spoken }) => {
    Object.assign(range, { ariaLabel: label, ariaValueText: spoken ?? null })
    scale.replaceChildren(...(marks ?? []).map(mark))
    range.style.setProperty("--from", band ? share(band[0]) : "0%")
    range.style.setProperty("--to", band ? share(band[1]) : "0%")
  }
  return { node: make("div", {}, range, scale), show, range }
}

kinds.slider = (sheet, id, { span }) => {
  // One position travels at a time, and then the latest, however slow the server or the line.
  let latest = null
  const flush = () => {
    if (latest !== null) sheet.act(id, latest).then(flush)
    latest = null
  }
  const slider = track(span, (position) => {
    latest = position
    if (!sheet.awaits(id)) flush()
  })
  slider.range.onchange = flush // The last one must not be overtaken by a click elsewhere.
  const show = (properties) => {
    slider.show(properties)
    if (!sheet.awaits(id) && latest === null) slider.range.value = properties.value
  }
  return { node: slider.node, show }
}
