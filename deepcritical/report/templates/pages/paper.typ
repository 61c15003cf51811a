// The look of the PDF. formats/typesetting.py calls the functions below.
#let text-width = 16.6cm
#let quiet = luma(90)
#let accent = rgb("#1a4f8f")

#let note(body) = text(size: 8.5pt, fill: quiet, body)
#let table-caption(body) = block(sticky: true, above: 1.4em, below: 0.7em, text(size: 9pt, body))
#let quotation(body) = block(
  stroke: (left: 1.2pt + luma(190)), inset: (left: 9pt, y: 2pt), spacing: 0.9em, text(size: 9.8pt, body),
)
#let reference(body) = block(
  spacing: 0.6em, par(hanging-indent: 1.6em, justify: false, leading: 0.5em, text(size: 9.2pt, body)),
)

// The user may have deleted the reference.
#let cite-link(name, body) = context if query(label(name)).len() == 1 { link(label(name), body) } else { body }

// Short columns get the room that they need, and long ones share the rest.
#let column-widths(header, rows) = {
  let needs = header.enumerate().map(((x, head)) => 10pt + calc.max(
    calc.min(measure(strong(head)).width, 2.2cm),
    ..rows.map(row => measure(row.at(x, default: [])).width),
  ))
  let spare = text-width - needs.sum()
  if spare >= 0pt { return needs.map(need => need + spare / needs.len()) }
  let (room, sharing) = (text-width, needs.len())
  for need in needs.sorted() {
    if need > room / sharing { break }
    room -= need
    sharing -= 1
  }
  let short = calc.min(room / sharing, 3.4cm)
  needs.map(need => if need <= short { need } else { calc.pow(need / 1cm, 0.45) * 1fr })
}

#let ruled(aligns, header, ..rows) = {
  let rows = rows.pos()
  set text(size: 8.5pt, number-width: "tabular")
  set par(justify: false, leading: 0.45em)
  show regex("[^\s\u{200b}]{26,}"): long => long.text.clusters().join(sym.zws)
  context {
    // Rows and short tables stay whole, unless one might not fit on a page.
    let tall = rows.flatten().any(cell => measure(cell).width > 50cm)
    set table.cell(breakable: tall)
    block(stroke: (y: 0.7pt), below: 1.4em, breakable: tall or rows.len() > 5, table(
      columns: column-widths(header, rows),
      align: (x, y) => aligns.at(x) + if y == 0 { bottom } else { top },
      inset: (x: 4pt, y: 3.6pt),
      stroke: (x, y) => if y > 1 { (top: 0.25pt + luma(205)) },
      table.header(..header.map(strong), table.hline(stroke: 0.4pt)),
      ..rows.flatten(),
    ))
  }
}

// At its natural size, unless the page is too small for that.
#let picture(path, alt, caption) = block(breakable: false, spacing: 1.4em, width: 100%, layout(room => {
  let size = measure(image(path))
  let scale = calc.min(1, room.width / size.width, 21cm / size.height)
  align(center, image(path, alt: alt, width: size.width * scale))
  block(above: 0.7em, text(size: 9pt, caption))
}))

#let paper(title, body) = {
  set document(title: title)
  set page(
    paper: "a4",
    margin: (x: (21cm - text-width) / 2, y: 2.4cm),
    header: context if here().page() > 1 {
      note(if title.clusters().len() > 110 { title.clusters().slice(0, 110).join() + "…" } else { title })
    },
    footer: context align(center, note(counter(page).display("1 of 1", both: true))),
  )
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.58em, spacing: 1.15em)
  show heading: set par(justify: false)
  show heading: set text(hyphenate: false)
  show heading: set block(above: 1.5em, below: 0.75em)
  show heading.where(level: 1): set text(size: 19pt)
  show heading.where(level: 2): set text(size: 13pt)
  show heading.where(level: 3): set text(size: 11pt)
  show heading.where(level: 4): set text(size: 10.5pt, weight: "regular", style: "italic")
  show link: set text(fill: accent)
  show raw.where(block: true): set par(justify: false)
  show raw.where(block: true): set text(size: 7.5pt)
  show raw.where(block: true): code => block(
    fill: luma(246), inset: 6pt, width: 100%, breakable: code.lines.len() > 30, code,
  )
  body
}
