package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// medians gives the median cost of the samples that match, which is zero if none does.
func medians(samples []sample, work, tool string, tenfold bool) cost {
	var seconds, peaks []float64
	for _, s := range samples {
		if s.work == work && s.tool == tool && s.tenfold == tenfold {
			seconds, peaks = append(seconds, s.seconds), append(peaks, s.peakMB)
		}
	}
	return cost{median(seconds), median(peaks)}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func printSummary(w io.Writer, c benchCase, samples []sample) {
	fmt.Fprintf(w, "\n%s (target: %s)\n", c.name, c.target)
	var rows []string
	for _, s := range samples {
		own := medians(samples, s.work, s.tool, s.tenfold)
		var peer, smaller cost
		if s.tool != c.peer {
			peer = medians(samples, s.work, c.peer, s.tenfold)
		}
		if s.tenfold {
			smaller = medians(samples, s.work, s.tool, false)
		}
		row := strings.Join([]string{
			s.size, s.work, s.tool, fmt.Sprintf("%.3f", own.seconds), quotient("%.0f", own.peakMB, 1), quotient("%.0f", s.inputMB, own.seconds),
			quotient("%.2f", own.seconds, peer.seconds), quotient("%.2f", own.peakMB, peer.peakMB),
			quotient("%.1f", own.seconds, smaller.seconds), quotient("%.1f", own.peakMB, smaller.peakMB),
		}, "\t")
		if !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "size\twork\ttool\tseconds\tpeak MB\tMB/s\ttime/peer\tmemory/peer\ttime growth\tmemory growth")
	fmt.Fprintln(table, strings.Join(rows, "\n"))
	table.Flush()
}

// quotient formats a / b, where zero stands for not measured.
func quotient(format string, a, b float64) string {
	if a == 0 || b == 0 {
		return "-"
	}
	return fmt.Sprintf(format, a/b)
}
