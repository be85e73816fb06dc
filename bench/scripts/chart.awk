# Draws the README's chart from the first table of docs/performance.md, whose last column is how
# many times faster Kiln is than the peer.
# usage: awk -f bench/scripts/chart.awk docs/performance.md > docs/ratios.svg
BEGIN { FS = " *[|] *" }
/^## / { in_summary = $0 == "## Summary" }
in_summary && NF > 2 && $(NF - 1) + 0 > 0 { label[++rows] = $2 ", beside " $3; ratio[rows] = $(NF - 1) + 0 }
END {
  one = 420; decade = 130; height = 24 * rows + 36
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"800\" height=\"%d\" ", height
  print "font-family=\"sans-serif\" font-size=\"13\">"
  print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
  for (row = 1; row <= rows; ++row) {
    y = 24 * row
    width = decade * log(ratio[row]) / log(10)
    printf "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", one - 20, y, label[row]
    printf "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"16\" fill=\"#c2571a\"/>\n",
           one + (width < 0 ? width : 0), y - 13, (width < 0 ? -width : width)
    printf "<text x=\"%.1f\" y=\"%d\">%s×</text>\n", one + (width > 0 ? width : 0) + 6, y, ratio[row]
  }
  printf "<path d=\"M%d 6V%d\" stroke=\"black\"/>\n", one, height - 26
  printf "<text x=\"%d\" y=\"%d\">Kiln's speed over the peer's, on a log scale</text>\n", one, height - 8
  print "</svg>"
}
