# Prints the best results of two contestants as a Markdown table.
#
# Input rows, tab-separated: contestant, benchmark, variant, value, amount, unit. A value is
# seconds, or bytes if the unit is "size", or the word "wrong".
# Variables: ours and theirs, each "contestant:variant=Heading"; only and except, patterns for the
# benchmarks; ratio, "speed" (their time over ours) or "cost" (ours over theirs).

function shown(key) {
  if (key in wrong) return "WRONG"
  if (!(key in best)) return "skipped"
  value = best[key]
  if (unit[name] == "size") return sprintf("%.0f bytes", value)
  if (value >= 0.9995) return sprintf("%.3g s", value)
  if (value >= 0.9995e-3) return sprintf("%.3g ms", value * 1e3)
  return sprintf("%.3g us", value * 1e6)
}

function valid(key) { return (key in best) && !(key in wrong) && best[key] > 0 }

function rate_cells(key,    rate, peak) {
  if (!valid(key) || !(amount[name] > 0)) return has_peak ? " | |" : " |"
  rate = amount[name] / best[key]
  peak = "peak:plain" SUBSEP unit[name]
  return sprintf(" %.1f %s |", rate / 1e9, unit[name] == "bytes" ? "GB/s" : "GFLOP/s") \
         (has_peak ? sprintf(" %.0f%% |", 100 * rate * best[peak] / amount[unit[name]]) : "")
}

BEGIN {
  FS = "\t"
  split(ours, our, "=")
  split(theirs, their, "=")
}

$2 == "device" { device[$1] = $3; next }

{
  key = $1 ":" $3 SUBSEP $2
  if ($4 == "wrong") wrong[key] = 1
  else if (!(key in best) || $4 + 0 < best[key]) best[key] = $4 + 0
  if (NF >= 6) { amount[$2] = $5 + 0; unit[$2] = $6 }
  if ($1 == "peak") has_peak = 1
  if ($1 ":" $3 == our[1] && $2 ~ only && $2 !~ except && !($2 in listed)) {
    listed[$2] = 1
    names[++count] = $2
    if ($5 + 0 > 0) has_rates = 1
  }
}

END {
  if (!count) exit
  split(our[1], contestant, ":")
  print "### " title (contestant[1] in device ? ", on " device[contestant[1]] : "") "\n"
  print "| Benchmark | " our[2] " | " their[2] " | " (ratio == "speed" ? "Speed" : "Cost") " ratio |" \
        (has_rates ? " Rate |" (has_peak ? " Share of peak |" : "") : "")
  print "| --- | ---: | ---: | ---: |" (has_rates ? " ---: |" (has_peak ? " ---: |" : "") : "")
  for (i = 1; i <= count; ++i) {
    name = names[i]
    mine = our[1] SUBSEP name
    other = their[1] SUBSEP name
    cell = ""
    if (valid(mine) && valid(other)) {
      quotient = ratio == "speed" ? best[other] / best[mine] : best[mine] / best[other]
      cell = sprintf(quotient < 0.1 ? "%.3f" : "%.2f", quotient)
      log_sum += log(quotient)
      if (!compared++ || quotient < lowest) { lowest = quotient; lowest_name = name }
    }
    label = name
    gsub("_", " ", label)
    print "| " label " | " shown(mine) " | " shown(other) " | " cell " |" (has_rates ? rate_cells(mine) : "")
  }
  if (ratio == "speed" && has_rates && compared > 1)
    printf "\nGeometric mean of %d ratios: **%.2f**. Lowest: %.2f (%s).\n", compared,
           exp(log_sum / compared), lowest, lowest_name
  if (has_peak && has_rates)
    printf "\nMeasured peaks: %.1f GB/s, %.0f GFLOP/s in float, %.0f GFLOP/s in double.\n",
           amount["bytes"] / best["peak:plain", "bytes"] / 1e9,
           amount["flop32"] / best["peak:plain", "flop32"] / 1e9,
           amount["flop64"] / best["peak:plain", "flop64"] / 1e9
  print ""
}
