
// The browser's half of learn/player.py. Every frame is drawn without the server.

kinds.player = (sheet, id, { span, plots, layers, seconds }) => {
  const button = make("button", { className: "button primary", textContent: "Play" })
  const words = make("h3")
  let frame = null
  let time
  const draw = (now) => {
    slider.range.value = time = now
    for (const name of plots) {
      for (const layer of sheet.view.model.document.get_model_by_name(name)?.renderers ?? []) {
        if (!layers.includes(layer.name) || layer.data_source.now === now) continue
        layer.data_source.now = now
        layer.data_source.change.emit()
      }
    }
  }
  const stop = () => {
    cancelAnimationFrame(frame)
    frame = null
    button.textContent = "Play"
    sheet.act(id, Math.round(1000 * time) / 1000)
  }
  const play = () => {
    let before
    const advance = (now) => {
      draw(Math.min(1, time + (now - (before ?? now)) / (1000 * seconds)))
      before = now
      if (time < 1 && node.isConnected && !node.closest("[hidden]")) frame = requestAnimationFrame(advance)
      else stop()
    }
    if (time >= 1) time = 0
    button.textContent = "Pause"
    frame = requestAnimationFrame(advance)
  }
  const slider = track(span, draw)
  slider.node.className = "slider"
  slider.range.onchange = stop
  button.onclick = () => (frame === null ? play() : stop())
  const node = make("div", {}, button, make("div", { className: "grow" }, words, slider.node))
  const show = (properties) => {
    words.textContent = properties.label
    slider.show(properties)
    if (frame === null && !sheet.awaits(id)) draw(properties.value)
  }
  return { node, show, mount: () => draw(time) }
}
