// A citation opens its quote. Without scripts it is a link to the reference.
for (const citation of document.querySelectorAll("a[data-quote]")) {
  const quote = document.getElementById(`quote-${citation.dataset.quote}`);
  if (!quote?.showPopover) continue;
  citation.addEventListener("click", (event) => {
    event.preventDefault();
    const onward = quote.querySelector("a");
    onward.href = citation.hash;
    onward.onclick = () => quote.hidePopover();
    quote.showPopover({ source: citation });
    const box = citation.getBoundingClientRect();
    const fitsBelow = box.bottom + quote.offsetHeight + 12 < innerHeight;
    const left = Math.min(box.left - 24, document.documentElement.clientWidth - quote.offsetWidth - 8);
    quote.style.left = `${scrollX + Math.max(8, left)}px`;
    quote.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - quote.offsetHeight - 6)}px`;
  });
}

// Each plot takes the place of its still twin, which remains for print and for narrow screens.
for (const source of document.querySelectorAll("script.plot")) {
  const { data, layout = {} } = JSON.parse(source.textContent);
  const figure = source.parentElement;
  if (figure.clientWidth < 560 && figure.querySelector("img")) continue;
  const plot = document.createElement("div");
  plot.className = "plot";
  source.before(plot);
  delete layout.width;
  Plotly.newPlot(plot, data, layout, { responsive: true, displaylogo: false }).then(() =>
    figure.classList.add("drawn"),
  );
}
