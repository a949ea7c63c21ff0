// Zoom and search for the flame graph before this script. Names are only ever read, as text.
(graph => {
  const frames = [...graph.querySelectorAll(".frame")].map(element => {
    const [start, size, depth] = element.dataset.span.split(" ").map(Number);
    return {element, start, size, depth, name: element.querySelector("text").textContent};
  });

  function zoom(chosen) {
    for (const {element, start, size} of frames) {
      const left = Math.max(start - chosen.start, 0);
      const right = Math.min(start + size - chosen.start, chosen.size);
      element.style.display = right > left ? "" : "none";
      element.setAttribute("x", `${100 * left / chosen.size}%`);
      element.setAttribute("width", `${100 * Math.max(right - left, 0) / chosen.size}%`);
    }
  }

  // Callers come before what they call, so a match within a match is not counted again.
  function search(words) {
    let samples = 0, end = 0;
    for (const {element, start, size, depth, name} of frames) {
      const isFound = words !== "" && depth > 0 && name.toLowerCase().includes(words);
      element.classList.toggle("found", isFound);
      if (isFound && start >= end) {
        samples += size;
        end = start + size;
      }
    }
    const output = graph.querySelector("output");
    const scope = "partial" in output.dataset ? ", without calls too rare to draw" : "";
    output.textContent =
      words ? `${(100 * samples / frames[0].size).toFixed(1)}% of the time${scope}` : "";
  }

  for (const frame of frames)
    frame.element.addEventListener("click", () => zoom(frame));
  graph.querySelector("input").addEventListener("input", event => {
    search(event.target.value.toLowerCase());
  });
})(document.currentScript.previousElementSibling);
