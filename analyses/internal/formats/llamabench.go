package formats

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

var (
	llamaTableHeader = regexp.MustCompile(`(?m)^ *\| *model *\|.*\| *test *\| *t/s *\| *$`)
	// llamaTestName matches "pp512", "tg128", "pp512+tg128" and "tg128 @ d4096", without spaces.
	llamaTestName = regexp.MustCompile(`^(?:pp(\d+))?\+?(?:tg(\d+))?(?:@d(\d+))?$`)

	// llamaNames gives the name that a column of the table has in llama-bench's other formats.
	llamaNames = map[string]string{
		"model": "model_type", "size": "model_size", "params": "model_n_params", "backend": "backends",
		"ngl": "n_gpu_layers", "fa": "flash_attn", "threads": "n_threads", "sm": "split_mode", "mmap": "use_mmap",
	}
	llamaScales = map[string]float64{"MiB": 1 << 20, "GiB": 1 << 30, "M": 1e6, "B": 1e9}
)

var llamaBench = &Format{
	Name: LlamaBench, Title: "llama-bench",
	Columns: map[string]vocabulary.Meaning{
		"avg_ts": measure("Throughput", "tokens/s"), "avg_ns": measure("Time", "ns"),
		"stddev_ts": {Role: vocabulary.Spread, Title: "stddev_ts", Unit: "tokens/s"}, "stddev_ns": {Role: vocabulary.Spread, Title: "stddev_ns", Unit: "ns"},
		// These lists of repeats would otherwise pass for labels, and be chosen as x.
		"samples_ts": {Role: vocabulary.Spread, Title: "samples_ts"}, "samples_ns": {Role: vocabulary.Spread, Title: "samples_ns"},
	},
	Y: "avg_ts", othersAreSettings: true,
	// By default it prints Markdown among its log lines.
	isLine:  func(line []byte) bool { return bytes.Contains(line, []byte(" t/s |")) && llamaTableHeader.Match(line) },
	readLog: (*reading).readLlamaTables,
	headers: [][]string{{"avg_ns", "avg_ts", "n_prompt", "n_gen"}},
}

// readLlamaTables gives the tables of the Markdown the columns of llama-bench's other formats.
func (r *reading) readLlamaTables(text string) error {
	var header []string
	number := 0
	for line := range strings.Lines(text) {
		number++
		row, isRow := strings.CutPrefix(strings.TrimSpace(line), "|")
		if !isRow || strings.Trim(row, "|-: ") == "" {
			continue
		}
		cells := strings.Split(strings.TrimSuffix(row, "|"), "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		switch {
		case cells[0] == "model" && llamaTableHeader.MatchString(line):
			header = cells
		case header == nil:
		case len(cells) != len(header) || !addLlamaRow(r.Builder, number, header, cells):
			return diag.At(r.Path, number, "this is not a whole row of llama-bench's table; remove it, or run llama-bench with -o jsonl")
		}
	}
	return nil
}

// addLlamaRow reports whether the last two cells are a test and its rate, as in "pp512 | 1472.01 ± 3.20".
func addLlamaRow(b *tabular.Builder, line int, header, cells []string) bool {
	settings := len(cells) - 2
	test := llamaTestName.FindStringSubmatch(strings.ReplaceAll(cells[settings], " ", ""))
	mean, _, _ := strings.Cut(cells[settings+1], " ")
	rate, err := strconv.ParseFloat(mean, 64)
	if test == nil || test[1]+test[2] == "" || err != nil {
		return false
	}
	b.Row(line)
	for i, cell := range cells[:settings] {
		name := cmp.Or(llamaNames[header[i]], header[i])
		digits, unit, _ := strings.Cut(cell, " ")
		if value, err := strconv.ParseFloat(digits, 64); err == nil && llamaScales[unit] > 0 {
			b.Float(name, value*llamaScales[unit])
		} else {
			b.Text(name, cell)
		}
	}
	var counts [3]float64
	for i, name := range []string{"n_prompt", "n_gen", "n_depth"} {
		counts[i], _ = strconv.ParseFloat(test[i+1], 64) // 0 when the test does not name it
		b.Float(name, counts[i])
	}
	b.Float("avg_ts", rate)
	b.Float("avg_ns", (counts[0]+counts[1])/rate*1e9)
	return true
}
