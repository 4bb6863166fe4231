package formats

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

var goTest = &Format{
	Name: GoTest, Title: "go test -bench", X: "name", Y: "ns/op",
	Columns: map[string]vocabulary.Meaning{
		"ns/op": measure("Time", "ns/op"), "B/op": measure("Memory", "B/op"), "allocs/op": measure("Allocations", "allocs/op"),
		"MB/s": measure("Throughput", "MB/s"), "iterations": {Role: vocabulary.Setting, Title: "iterations"},
	},
	isLine: func(line []byte) bool {
		return bytes.HasPrefix(line, []byte("goos: ")) || bytes.Contains(line, []byte("Benchmark")) && isGoTestLine(string(line))
	},
	readLog:   (*reading).readGoTest,
	headers:   [][]string{{"Action", "Output"}},
	readTable: func(r *reading, events *tabular.Table) error { return r.readGoTest(string(goTestOutput(events))) },
	reconcile: matchAcrossCoreCounts,
}

// goWords cuts a line into words, leaving out any text before a benchmark's result.
func goWords(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		if at := strings.Index(word, "Benchmark"); at >= 0 && isGoBenchmark(word[at:]) && isGoResult(words[i+1:]) && (i+at == 0 || strings.Contains(words[i+3], "/")) {
			words[i] = word[at:]
			return words[i:]
		}
	}
	return words
}

func isGoTestLine(line string) bool {
	words := goWords(line)
	return len(words) > 0 && isGoBenchmark(words[0]) && isGoResult(words[1:]) && strings.Contains(words[3], "/")
}

// isGoBenchmark applies the rule of the go tool: "Benchmarking" is no benchmark.
func isGoBenchmark(word string) bool {
	rest, ok := strings.CutPrefix(word, "Benchmark")
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// isGoResult recognises a count of iterations followed by pairs of a value and its unit.
func isGoResult(words []string) bool {
	if len(words) < 3 || len(words)%2 == 0 || !isWhole(words[0]) {
		return false
	}
	for i := 1; i < len(words); i += 2 {
		if !isMeasure(words[i]) || isMeasure(words[i+1]) {
			return false
		}
	}
	return true
}

// goTestOutput recovers the text that "go test -json" wraps. A result can be split over two
// events, and cells come trimmed, so a name alone is left for the next line to complete.
func goTestOutput(events *tabular.Table) []byte {
	var text []byte
	for row, output := 0, events.Column("Output"); row < events.Len(); row++ {
		text = append(append(text, output.Text(row)...), '\n')
	}
	return text
}

// maxGoSettings bounds the "key: value" lines that become columns, as a test's own logging can
// look like any number of them.
const maxGoSettings = 64

type setting struct{ key, value string }

func (r *reading) readGoTest(text string) error {
	r.own = []string{"name", "family", "procs", "iterations"}
	var (
		settings  []setting
		failures  []string
		garbled   []int
		announced string // a name whose result is yet to come, after the benchmark's own output
		failed    bool
		number    int
	)
	for line := range strings.Lines(text) {
		number++
		line = withoutLauncherPrefix(line)
		words := goWords(line)
		switch {
		case len(words) == 0:
		case strings.Contains(line, "--- FAIL: "):
			_, name, _ := strings.Cut(line, "--- FAIL: ")
			failures, announced = append(failures, strings.TrimSpace(name)), ""
		case words[0] == "FAIL" || words[0] == "panic:":
			failed = true
		case isGoBenchmark(words[0]) && isGoResult(words[1:]):
			r.goResult(number, words[0], words[1:], settings)
			announced = ""
		case isGoBenchmark(words[0]):
			if announced = words[0]; len(words) > 1 && isWhole(words[1]) {
				garbled = append(garbled, number)
			}
		case announced != "" && isGoResult(words):
			r.goResult(number, announced, words, settings)
			announced = ""
		default:
			settings = withSetting(settings, line)
		}
	}
	r.unreadable(garbled)
	if r.file.Failed = len(failures); len(failures) > 0 {
		r.said.Warn("%s: %s failed.", r.Label, prose.Some(failures))
	} else if failed {
		r.file.Failed = 1
		r.said.Warn("%s: the run ended in FAIL or a panic.", r.Label)
	}
	return nil
}

func withSetting(settings []setting, line string) []setting {
	key, value, ok := strings.Cut(line, ":")
	first, _ := utf8.DecodeRuneInString(key)
	if !ok || !unicode.IsLower(first) || strings.ContainsFunc(key, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsUpper(r) }) ||
		value != "" && !unicode.IsSpace(rune(value[0])) {
		return settings
	}
	if i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key }); i >= 0 {
		settings[i].value = strings.TrimSpace(value)
	} else if len(settings) < maxGoSettings {
		settings = append(settings, setting{key, strings.TrimSpace(value)})
	}
	return settings
}

func (r *reading) goResult(line int, name string, result []string, settings []setting) {
	r.Row(line)
	r.Text("name", name)
	procs := "1" // which go test does not print
	if dash := strings.LastIndexByte(name, '-'); dash >= 0 && isWhole(name[dash+1:]) {
		name, procs = name[:dash], name[dash+1:]
	}
	for _, s := range settings {
		if s.key == "pkg" || s.key == "goos" || s.key == "goarch" {
			r.known(s.key, s.value)
		} else if !slices.Contains(r.own, s.key) {
			r.Text(s.key, s.value)
		}
	}
	r.nameParts(name, "=")
	r.known("procs", procs)
	r.Text("iterations", result[0])
	for i := 1; i < len(result); i += 2 {
		unit := result[i+1]
		if _, known := r.file.Columns[unit]; !known {
			parsed, _ := vocabulary.ParseUnit(unit)
			r.file.Columns[unit] = vocabulary.Meaning{Role: vocabulary.Measure, Title: "Value", Unit: unit, Better: parsed.Better}
		}
		r.Text(unit, result[i])
	}
}

// matchAcrossCoreCounts takes the "-8" and "-48" off the names, where each file has one core count and the files
// differ in it. Otherwise no names would match between the files.
func matchAcrossCoreCounts(files []*File) (note string) {
	var counts []string
	for _, file := range files {
		_, procs := file.Table.Column("procs").Keys()
		if len(procs) != 1 {
			return ""
		}
		if !slices.Contains(counts, procs[0]) {
			counts = append(counts, procs[0])
		}
	}
	if len(counts) < 2 {
		return ""
	}
	for _, file := range files {
		names, suffix := file.Table.Column("name"), "-"+file.Table.Column("procs").Text(0)
		file.Table = file.Table.WithCells("name", "name", func(row int) string { return strings.TrimSuffix(names.Text(row), suffix) })
	}
	return "The files were measured with different numbers of cores (" + prose.Some(counts) + "). Benchmarks are matched by name without that number."
}
