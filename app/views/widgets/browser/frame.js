
// The browser's half of frame.py.

const SILENCE = 2500 // Milliseconds without an answer, after which the page says so.
const GIVE_UP = 20_000 // And after which a fresh page is quicker than mending this one.
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds))

kinds.frame = (sheet, id, { served, opened }) => {
  const node = make("div")
  const address = served && keepAddress(sheet, id)
  if (served) {
    const viewport = make("meta", { name: "viewport", content: "width=device-width, initial-scale=1" })
    document.head.append(viewport)
    watchConnection(sheet, id, node)
  }
  if (!opened) {
    // By then the places for files are built, and are sending what the tab has kept.
    setTimeout(async () => {
      await Promise.all(sheet.restoring)
      sheet.send(id, ["open", ...(address ? address.recall() : ["", ""])])
    })
  }
  const dim = dimmer(node)
  const show = (properties) => {
    node.dataset.theme = properties.dark ? "dark" : "light"
    node.toggleAttribute("data-opening", !properties.opened)
    if (address && properties.opened) address.show(properties)
    dim(properties.busy)
  }
  return { node, show }
}

function keepAddress(sheet, id) {
  const name = vault.name("view")
  let stop, timer
  const keep = (kept) => (sessionStorage[name] = JSON.stringify({ search: location.search, kept }))
  const write = (how, query, kept) => {
    const search = query ? `?${query}` : ""
    if (how === "pushState" || search !== location.search) history[how](null, "", location.pathname + search)
    keep(kept)
  }
  window.onpopstate = () => {
    clearTimeout(timer)
    stop = undefined
    sheet.act(id, ["back", location.search])
  }
  return {
    // What the tab kept belongs to one address. Another link, pasted over it, wins.
    recall() {
      const { search, kept = "" } = JSON.parse(sessionStorage[name] ?? "{}")
      return search === location.search ? [kept, kept] : [location.search, kept]
    },
    show({ address: [query, kept], stop: next }) {
      clearTimeout(timer) // Browsers limit how often the address may change.
      if (stop !== undefined && stop !== next) write("pushState", query, kept)
      else keep(kept), (timer = setTimeout(write, 300, "replaceState", query, kept))
      stop = next
    },
  }
}

// Says when the server is out of reach, and gets the page back when it returns.
function watchConnection(sheet, id, frame) {
  const notice = frame.appendChild(make("p", { className: "notice", role: "alert", hidden: true }))
  const line = (window.traitscopeLine ??= { lost: 0, mending: false }) // outlives a redrawn page
  let asked = 0
  const tell = () => {
    const silent = asked && Date.now() - asked > SILENCE
    const gone = line.lost || !navigator.onLine && !isLocal
    notice.textContent = gone
      ? "The connection to the server is lost, so this page is out of date. Reconnecting…"
      : "The server is not answering, so this page may be out of date. Waiting…"
    notice.hidden = !(gone || silent)
    frame.toggleAttribute("data-lost", Boolean(gone))
    for (const part of frame.children) if (part !== notice) part.inert = Boolean(gone) || part.hidden
  }
  const isLocal = ["localhost", "127.0.0.1"].includes(location.hostname)
  const reachable = () =>
    fetch("static/extensions/panel/css/loading.css", { cache: "no-store", signal: AbortSignal.timeout(3000) })
      .then((answer) => answer.status < 500, () => false)
  const mend = async (reconnect) => {
    if (line.mending) return
    line.mending = true
    do await pause(500)
    while (!(await reachable()))
    // For a while the server keeps this tab's work. After that, the tab's own storage has it all.
    if (reconnect && Date.now() - line.lost < GIVE_UP) reconnect(), await pause(3000)
    if (line.lost || (asked && Date.now() - asked > GIVE_UP)) location.reload()
    line.mending = false
  }
  sheet.listeners.push(() => {
    asked = sheet.heard < sheet.turn ? (sheet.heard === line.heard && asked) || Date.now() : 0
    line.heard = sheet.heard
    tell()
  })
  line.lost = 0
  line.onLost = (event) => {
    line.lost ||= Date.now()
    tell()
    mend(() => event.reconnect())
  }
  if (!line.listening) sheet.view.model.document.on_event("connection_lost", (_, event) => line.onLost(event))
  line.listening = true
  clearInterval(line.pulse)
  line.pulse = setInterval(() => {
    if (!asked && !line.lost) sheet.send("pulse")
    if (line.lost || (asked && Date.now() - asked > GIVE_UP)) mend()
    tell()
  }, 1000)
  window.onoffline = window.ononline = tell
  window.onpagehide = () => line.lost || sheet.send(id, ["leave"])
  window.onpageshow = (event) => event.persisted && location.reload()
}
