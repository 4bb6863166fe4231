package formats

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/units"
)

var nccl = &Format{
	Name: NCCL, Title: "nccl-tests", X: "size", Y: "busbw",
	Columns: map[string]vocabulary.Meaning{
		"size": {Role: vocabulary.Setting, Title: "Message size", Unit: units.Bytes}, "count": {Role: vocabulary.Setting, Title: "count"},
		"time": measure("Time", "µs"), "algbw": measure("Algorithm bandwidth", "GB/s"), "busbw": measure("Bus bandwidth", "GB/s"),
		"inplace_time": measure("Time, in place", "µs"), "inplace_algbw": measure("Algorithm bandwidth, in place", "GB/s"),
		"inplace_busbw": measure("Bus bandwidth, in place", "GB/s"),
	},
	isLine:    func(line []byte) bool { return bytes.IndexByte(line, '#') >= 0 && isNCCLLine(string(line)) },
	readLog:   (*reading).readNCCL,
	headers:   [][]string{{"size", "out_of_place.bus_bw"}, {"size", "in_place.bus_bw"}, {"size", "inPlace", "algBw", "busBw"}, {"size", "inplace", "algbw", "busbw"}},
	readTable: (*reading).readNCCLTable,
}

var (
	// NCCL's debug output can land in the middle of a row, which then goes on in a later line.
	debugOutput = regexp.MustCompile(`(\[[\d: -]+\] )?[A-Za-z][\w.-]*:\d+:\d+ \[\d+\] .*`)
	// rowStart matches the size, the count and the type, to find a row that follows other text.
	rowStart = regexp.MustCompile(`(^|\s)\d+ +\d+ +(u?int\d+|half|float\d*|double|bfloat16|fp?8\w*|char)\s`)
)

func isNCCLLine(line string) bool {
	_, comment, _ := strings.Cut(line, "#")
	words := strings.Fields(comment)
	return isNCCLHeader(words) || len(words) > 2 && words[0] == "nThread" && words[2] == "nGpus"
}

func isNCCLHeader(words []string) bool {
	return len(words) > 3 && words[0] == "size" && words[1] == "count" && slices.Contains(words, "busbw")
}

// An ncclLog is the state of reading nccl-tests output, which may hold several runs.
type ncclLog struct {
	*reading
	run ncclRun // the one under way

	pending     []string // the cells of a row that is not complete yet
	pendingLine int
	garbled     []int
}

type ncclRun struct {
	test     string
	ranks    int
	settings []string // the columns between type and the measurements
	measures []string // nil until the header
	stamped  bool     // rows end with a timestamp

	rows, wrongRows          int
	started, ended           bool
	outOfBounds, brokeMidway bool
}

func (r *reading) readNCCL(text string) error {
	log, number := ncclLog{reading: r}, 0
	for line := range strings.Lines(text) {
		number++
		line = withoutLauncherPrefix(line)
		for _, failure := range []string{"Test NCCL failure", "Test CUDA failure", "Test HIP failure", "Test timeout"} {
			log.run.brokeMidway = log.run.brokeMidway || strings.Contains(line, failure)
		}
		start := rowStart.FindStringIndex(line)
		if start != nil {
			line = line[start[0]:]
		}
		if strings.Contains(line, "NCCL") {
			line = debugOutput.ReplaceAllString(line, "")
		}
		if _, comment, ok := strings.Cut(line, "#"); ok && start == nil {
			log.comment(strings.Fields(comment))
		} else if log.run.measures != nil {
			log.cells(strings.Fields(line), number)
		}
	}
	log.endRun()
	r.unreadable(log.garbled)
	return nil
}

func (l *ncclLog) comment(words []string) {
	text := strings.Join(words, " ")
	test, starts := strings.CutPrefix(text, "Collective test starting: ")
	isRank := len(words) > 2 && words[0] == "Rank" && isWhole(words[1])
	if starts || l.run.measures != nil && (isRank || strings.HasPrefix(text, "nThread")) {
		l.endRun()
	}
	switch {
	case starts:
		l.run.test, l.run.started = test, true
	case strings.HasPrefix(text, "nThread"):
		l.run.ranks, l.run.started = 0, true
	case isRank:
		l.run.ranks++
	case isNCCLHeader(words):
		l.header(words)
	case strings.HasPrefix(text, "Out of bounds"):
		l.run.ended, l.run.outOfBounds = true, strings.Contains(text, "FAILED")
	case strings.HasPrefix(text, "Avg bus bandwidth"):
		l.run.ended = true
		l.run.outOfBounds = l.run.outOfBounds || strings.Contains(text, "FAILED")
	}
}

// header follows the names as printed, since they vary with the version and its options.
func (l *ncclLog) header(words []string) {
	if earlier := l.run; earlier.measures != nil {
		l.endRun()
		l.run.test, l.run.ranks = earlier.test, earlier.ranks
	}
	l.run.started, l.run.measures = true, []string{}
	for _, word := range words[3:] {
		name := strings.TrimPrefix(strings.Replace(word, "cputime", "time", 1), "#")
		switch {
		case name == "redop" || name == "root":
			l.run.settings = append(l.run.settings, name)
		case name == "timestamp":
			l.run.stamped = true
		case slices.Contains(l.run.measures, name):
			l.run.measures = append(l.run.measures, "inplace_"+name)
		default:
			l.run.measures = append(l.run.measures, name)
		}
	}
}

// textColumns counts the last columns from the first that may hold words, such as rccl-tests' algo and proto.
func (run *ncclRun) textColumns() int {
	at := slices.IndexFunc(run.measures, func(name string) bool {
		name = strings.TrimPrefix(name, "inplace_")
		return !slices.Contains([]string{"time", "algbw", "busbw", "wrong", "error"}, name) && !strings.HasPrefix(name, "i_")
	})
	if at < 0 {
		return 0
	}
	return len(run.measures) - at
}

func (l *ncclLog) cells(words []string, line int) {
	for l.run.stamped && len(words) > 0 && isTimestamp(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	switch {
	case len(words) >= 3 && isWhole(words[0]) && isWhole(words[1]) && !isMeasure(words[2]):
		l.dropPending()
		l.pending, l.pendingLine = words, line
	case l.pending != nil && len(words) > 0 && isMeasure(words[0]) && allMeasures(words[:max(0, len(words)-l.run.textColumns())]):
		l.pending = append(l.pending, words...)
	case len(words) > 6 && isWhole(words[1]) && rowStart.MatchString("0 "+words[1]+" "+words[2]+" "):
		l.garbled = append(l.garbled, line) // other text has run into its size
		return
	default:
		return
	}
	// Old all-to-all logs leave redop blank. An exact count keeps a row that lost its last cell from being read one column
	// to the left.
	settings := l.run.settings
	if len(settings) > 0 && settings[0] == "redop" && len(l.pending) > 3 && isMeasure(l.pending[3]) {
		settings = settings[1:]
	}
	first := 3 + len(settings)
	if len(l.pending) == first+len(l.run.measures) && allMeasures(l.pending[first:len(l.pending)-l.run.textColumns()]) {
		l.row(settings, l.pending[first:])
		l.pending = nil
	}
}

func (l *ncclLog) row(settings, values []string) {
	l.Row(l.pendingLine)
	l.known("test", cmp.Or(l.run.test, l.Label))
	ranks := ""
	if l.run.ranks > 0 {
		ranks = strconv.Itoa(l.run.ranks)
	}
	l.known("ranks", ranks)
	l.known("size", l.pending[0])
	l.Text("count", l.pending[1])
	l.known("type", l.pending[2])
	for i, name := range settings {
		l.known(name, l.pending[3+i])
	}
	wrong := false
	for i, name := range l.run.measures {
		l.Text(name, values[i])
		if strings.HasSuffix(name, "wrong") {
			count, _ := strconv.ParseFloat(values[i], 64) // N/A gives 0
			wrong = wrong || count > 0
		}
	}
	if l.run.rows++; wrong {
		l.run.wrongRows++
	}
}

func (l *ncclLog) dropPending() {
	if l.pending != nil {
		l.garbled, l.pending = append(l.garbled, l.pendingLine), nil
	}
}

func (l *ncclLog) endRun() {
	l.dropPending()
	run, name := l.run, cmp.Or(l.run.test, "the test")
	l.run = ncclRun{}
	switch {
	case run.wrongRows > 0:
		l.file.Failed += run.wrongRows
		l.said.Warn("%s: %s gave wrong results (#wrong above 0) at %s.", l.Label, name, units.Count(run.wrongRows, "size"))
	case run.outOfBounds:
		l.file.Failed++
		l.said.Warn("%s: the footer of %s says FAILED.", l.Label, name)
	}
	switch {
	case run.brokeMidway && !run.ended:
		l.file.Failed++
		l.said.Warn("%s: %s stopped on an error after %s.", l.Label, name, units.Count(run.rows, "row"))
	case run.started && !run.ended:
		l.said.Warn("%s: %s has no footer after %s, so it may have stopped early.", l.Label, name, units.Count(run.rows, "row"))
	}
}

func isWhole(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func isTimestamp(word string) bool {
	return strings.Contains(word, ":") || strings.Count(word, "-") == 2
}

func isMeasure(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil || word == "N/A" || word == "-nan"
}

func allMeasures(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isMeasure(word) })
}
