
// The browser's half of files.py.

const PIECE = 1_500_000
const WEEK = 7 * 24 * 3600 * 1000

const toText = (blob) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) })
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf("base64,") + 7))
    reader.readAsDataURL(blob)
  })
const toBytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
const through = (blob, stream) => new Response(blob.stream().pipeThrough(stream)).blob()

// Files that last as long as the tab does, and that no one at the same computer can read later.
// The tab's own storage holds only a few megabytes. Over HTTPS and on localhost, it holds a key
// instead, and the file is encrypted in the browser's cache.
const vault = {
  name: (key) => `traitscope ${location.pathname} ${key}`,
  cipher: (secret) => crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["encrypt", "decrypt"]),

  async keep(key, file) {
    await this.forget(key)
    const entry = { name: file.name }
    if (isSecureContext) {
      const secret = crypto.getRandomValues(new Uint8Array(32))
      const how = { name: "AES-GCM", iv: new Uint8Array(12) } // Each key is used once.
      const sealed = await crypto.subtle.encrypt(how, await this.cipher(secret), await file.arrayBuffer())
      Object.assign(entry, { secret: [...secret], at: `/kept/${Date.now()}/${crypto.randomUUID()}` })
      const cache = await caches.open("traitscope")
      for (const old of await cache.keys())
        if (old.url.split("/").at(-2) < Date.now() - WEEK) await cache.delete(old)
      await cache.put(entry.at, new Response(sealed))
    } else {
      entry.packed = await toText(await through(file, new CompressionStream("gzip")))
    }
    sessionStorage[this.name(key)] = JSON.stringify(entry)
  },

  async recall(key) {
    const { name, packed, secret, at } = JSON.parse(sessionStorage[this.name(key)] ?? "{}")
    if (packed) {
      return new File([await through(new Blob([toBytes(packed)]), new DecompressionStream("gzip"))], name)
    }
    const sealed = at && (await (await caches.match(at))?.arrayBuffer())
    if (!sealed) return null
    const how = { name: "AES-GCM", iv: new Uint8Array(12) }
    return new File([await crypto.subtle.decrypt(how, await this.cipher(new Uint8Array(secret)), sealed)], name)
  },

  // A duplicated tab may share the cached file, so only this tab's key goes.
  async forget(key) {
    sessionStorage.removeItem(this.name(key))
  },
}

kinds.download = (sheet, id) => {
  const button = kinds.button(sheet, id)
  const { node } = button
  node.onclick = async () => {
    if (node.ariaDisabled === "true" || node.ariaBusy === "true") return
    node.ariaBusy = true
    const file = await sheet.act(id, null, sheet.unanswered)
    const pieces = []
    for (let at = 0; at < file.size; at += pieces.at(-1).length) {
      pieces.push(toBytes(await sheet.ask(id, at)))
    }
    node.ariaBusy = false
    if (!file) return
    const href = URL.createObjectURL(new Blob(pieces))
    make("a", { href, download: file.name }).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
  }
  return button
}

kinds.drop = (sheet, id, { key, paste, keep, restore }) => {
  const [words, note] = [make("span"), make("p", { className: "caption" })]
  const chooser = make("input", { type: "file" })
  const zone = make("label", {}, words, chooser)
  const node = make("div", {}, zone, note)
  let label, latest
  const upload = async (file) => {
    latest = file
    let taken = await sheet.ask(id, { name: file.name, size: file.size })
    for (let at = 0; taken && at < file.size; at += PIECE) {
      words.textContent = `Sending, ${Math.round((100 * at) / file.size)}%`
      const piece = await toText(file.slice(at, at + PIECE))
      if (latest !== file) return false
      taken = await sheet.ask(id, piece)
    }
    words.textContent = label
    return taken
  }
  const take = async (file) => {
    note.textContent = ""
    if (!file) return
    await vault.forget(key)
    const taken = await upload(file).catch(() => {
      words.textContent = label
      note.textContent = "The browser could not read it. Choose it again."
    })
    if (taken && keep) {
      await vault.keep(key, file).catch(() => {
        note.textContent = "This tab has no room to keep it, so after a reload choose it again."
      })
    }
    node.toggleAttribute("data-kept", Boolean(taken))
  }
  chooser.onchange = () => take(chooser.files[0]).then(() => (chooser.value = ""))
  zone.ondragover = (event) => event.preventDefault()
  zone.ondrop = (event) => (event.preventDefault(), take(event.dataTransfer.files[0]))
  if (paste) {
    const box = make("textarea", { rows: 2, spellcheck: false, placeholder: paste, ariaLabel: paste })
    box.onchange = () => box.value.trim() && take(new File([box.value], ""))
    node.append(box)
  }
  if (restore) sheet.restoring.push(vault.recall(key).then((file) => file && upload(file), () => null))
  return { node, show: (properties) => (words.textContent = label = properties.label) }
}
