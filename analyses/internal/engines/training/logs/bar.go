package logs

import "bytes"

// Names that no log has, for the columns that hold a progress bar's step and its seconds until the log ends.
const barStep, barTime = " step", " time"

// A progressBar is what tqdm prints as "| 460/6103 [18:54<3:52:06, 2.47s/it]".
type progressBar struct{ step, total, seconds float64 }

// readBar reads the bar whose "<" is at a place in a line.
func readBar(line []byte, at int) (bar progressBar, ok bool) {
	for unit := 1.0; ; unit *= 60 {
		var part float64
		if part, at, ok = wholeBefore(line, at); !ok {
			return bar, false
		}
		if bar.seconds += unit * part; line[at] != ':' {
			break
		}
	}
	if !bytes.HasSuffix(line[:at+1], []byte(" [")) {
		return bar, false
	}
	if bar.total, at, ok = wholeBefore(line, at-1); !ok || line[at] != '/' {
		return bar, false
	}
	bar.step, at, ok = wholeBefore(line, at)
	return bar, ok && line[at] == ' '
}

// wholeBefore reads the digits that end at a place, and gives the place of the byte before them.
func wholeBefore(line []byte, end int) (value float64, before int, ok bool) {
	const mostDigits = 15
	whole, worth := int64(0), int64(1)
	for before = end - 1; before >= 0 && isDigit(line[before]) && end-before <= mostDigits; before-- {
		whole, worth = whole+worth*int64(line[before]-'0'), worth*10
	}
	return float64(whole), before, before >= 0 && before < end-1
}

// beforeBar cuts a line off before the percentage of its first bar.
func beforeBar(line []byte) []byte {
	at := index(line, "%|")
	if at < 0 {
		return line
	}
	for at > 0 && (line[at-1] == ' ' || isDigit(line[at-1])) {
		at--
	}
	return line[:at]
}

// timeByStopwatch makes the seconds since a process started the clock of a run that has no other.
func (r *Run) timeByStopwatch(seconds *Column) {
	if seconds != nil && r.Times.Held() == 0 {
		r.Times, r.Dated, r.Stopwatch = seconds.Values, false, true
	}
}
