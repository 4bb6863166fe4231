package vocabulary

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Heading is all that a column's name says.
type Heading struct {
	Meaning
	// Words are those that are not the unit, in lower case.
	Words []string
	// Subject marks a column that says what was measured, such as the GPU or the batch size. Counter marks the number of a
	// repeat.
	Subject, Counter bool
}

// Read reads the name of a column.
func Read(name string) Heading {
	rest, stated := cutDirection(name)
	h := readHeading(rest)
	if stated != 0 {
		h.Role, h.Better, h.Subject, h.Counter = Measure, stated, false, false
	}
	return h
}

var statedDirection = regexp.MustCompile(`(?i)[(\[]?(?:(↓|⬇|(?:lower|smaller|less) (?:is )?better)|↑|⬆|(?:higher|larger|bigger|more) (?:is )?better)\x{fe0f}?[)\]]?`)

// cutDirection takes "↓" or "(higher is better)" out of a heading. These override the heading's other words.
func cutDirection(name string) (rest string, stated Direction) {
	at := statedDirection.FindStringSubmatchIndex(name)
	if at == nil {
		return name, 0
	}
	before, after := name[:at[0]], name[at[1]:]
	if strings.Count(before, "(") > strings.Count(before, ")") && !strings.Contains(after, ")") { // "(ms, lower is better)"
		before = strings.TrimRight(before, ",; ") + ")"
	}
	if stated = Higher; at[2] >= 0 {
		stated = Lower
	}
	return cmp.Or(strings.TrimSpace(before+after), name), stated
}

// flopCount is how papers write the work of a model. Some tools write a rate so too, so its direction is unknown.
var flopCount = regexp.MustCompile(`\b([MG]?FLOP)s\b`)

func readHeading(name string) Heading {
	h := Heading{Meaning: Meaning{Title: name}}
	title, unit, bracketed := bracketedUnit(name)
	words := splitWords(title)
	if bracketed {
		h.Title = cmp.Or(title, name)
	} else {
		words, unit = cutUnit(words)
	}
	h.Words = joinPhrases(lowered(words))
	if unit.Name == "B" && h.has("params", "parameters", "param") { // billions
		unit = Unit{}
	}
	if count := flopCount.FindStringSubmatch(name); count != nil && unit.Quantity == "flop/time" && !slices.Contains(Words(name), per) {
		unit = simpleUnits[strings.ToLower(count[1])]
	}
	h.readWords(unit)
	return h
}

// bracketedUnit reads "Triton (GB/s)" and "Time [ms] ⏱️".
func bracketedUnit(name string) (title string, unit Unit, ok bool) {
	open, end := strings.LastIndexAny(name, "(["), strings.LastIndexAny(name, ")]")
	if open >= 0 && end > open && len(splitWords(name[end:])) == 0 {
		if unit, ok = ParseUnit(strings.TrimPrefix(name[open+1:end], "in ")); ok {
			return strings.TrimSpace(name[:open]), unit, true
		}
	}
	return name, Unit{}, false
}

// counted lists the words that make a rate with a bare "s" after them, as in tok_s.
var counted = strings.Fields("tokens tok toks img imgs images samples req reqs requests items ops frames kb mb gb tb mib gib")

// cutUnit takes the unit out of the words of a heading.
func cutUnit(words []string) ([]string, Unit) {
	without := func(start, end int) []string { return slices.Concat(words[:start], words[end:]) }
	lower := lowered(words)
	if at := slices.Index(lower, per); at > 0 && at+1 < len(words) {
		end := at + 2
		for end+1 < len(words) && lower[end] == per {
			end += 2
		}
		start := at - 1
		if start > 0 && scales[words[start-1]] > 0 {
			start--
		}
		if end < len(words) && scales[words[end-1]] > 0 {
			end++
		}
		divisor, isUnit := simpleUnit(words[at+1])
		aspect := senses[lower[at-1]].aspect
		switch unit, ok := unitOf(words[start:end]); {
		case isUnit && (aspect == "time" || aspect == "memory" || lower[at-1] == "size"): // "Time / ms"
			return without(at, at+2), divisor
		case ok:
			return without(start, end), unit
		}
	}
	last := len(words) - 1
	for last > 0 && isQualifier(lower[last]) {
		last--
	}
	for i := len(words) - 1; i >= 0; i-- {
		unit, ok := simpleUnit(words[i])
		if ok && i > 0 && unit.Name == "s" && slices.Contains(counted, lower[i-1]) && (i < 2 || lower[i-2] != per) {
			unit, _ = compound(words[i-1], []string{"s"})
			return without(i-1, i+1), unit
		}
		if ok && isUnitInName(lower[i], i == last, len(words) == 1) {
			return without(i, i+1), unit
		}
	}
	return words, Unit{}
}

// isQualifier recognises what may follow the unit, as in latency_ms_p99.
func isQualifier(word string) bool {
	_, isStatistic := statistics[word]
	return isStatistic || aspects[word] || senses[word].role == Spread
}

// isUnitInName rules out the spellings that are more often something else: B, H and S are
// dimensions of a tensor, and "min" is a statistic.
func isUnitInName(word string, isLast, isAlone bool) bool {
	switch word {
	case "b", "h", "w", "j", "x", "min", "second", "minute", "hour":
		return false
	case "s":
		return isLast && !isAlone
	case "us", "ns":
		return isLast
	}
	return true
}

func (h *Heading) has(words ...string) bool {
	return slices.ContainsFunc(h.Words, func(word string) bool { return slices.Contains(words, word) })
}

// first gives the sense of the first word that has a role.
func (h *Heading) first(role Role) (sense, bool) {
	for _, word := range h.Words {
		if senses[word].role == role {
			return senses[word], true
		}
	}
	return sense{}, false
}

// head gives the word that names the column: "size" in batch_size, and in batch_size_per_gpu.
func (h *Heading) head() sense {
	words := h.Words
	if at := slices.Index(words, per); at > 0 {
		words = words[:at]
	}
	if len(words) == 0 {
		return sense{}
	}
	last := len(words) - 1
	if last > 0 && slices.Contains([]string{"name", "type", "no", "nr", "num", "number"}, words[last]) ||
		last > 0 && words[last] == "count" && senses[words[last-1]].role == Setting {
		last--
	}
	return senses[words[last]]
}

func (h *Heading) readWords(unit Unit) {
	measure, isMeasure := h.first(Measure)
	ratio, isRatio := h.first(Ratio)
	_, isSpread := h.first(Spread)
	head := h.head()
	switch {
	case h.has("error", "err") && h.has("rate", "rmse", "mse", "mae", "abs", "rel", "absolute", "relative", "max", "top1", "top5", "test", "val", "train"):
		h.Role, h.Better = Measure, Lower
	case isSpread:
		h.Role = Spread
	case isRatio && h.has("ratio") && len(h.Words) > 1 && !isMeasure && !h.has("vs", "to", "speedup"): // compression_ratio
		h.Role = Measure
	case isRatio || unit.Quantity == Factor || h.has("speed") && h.has("up") || len(h.Words) == 1 && h.has("relative"):
		h.Role, h.Better = Ratio, ratio.better
	case head.role == Label || head.role == Time && unit.Better != Higher:
		h.Role = head.role
	case h.has("target", "limit", "timeout", "budget") || h.has("rate") && h.has("request", "learning", "arrival"):
		h.Role, h.Subject = Setting, true
	case isMeasure:
		h.Role, h.Better = Measure, h.direction(measure, unit)
	case unit.Name != "" && (head.role != Setting || unit.Quantity != Memory) && unit.Name != "B":
		h.Role, h.Better = Measure, h.directionWithoutMeasure(unit)
	case len(h.Words) == 1 && h.has("value", "result"):
		h.Role = Measure
	default:
		h.Role, h.Subject, h.Counter = head.role, head.subject, head.counter
	}
	if h.Meaning = h.WithUnit(unit); h.Role != Measure && h.Role != Ratio {
		h.Better = 0
	}
}

// direction weighs the words of a measure against its unit. In memory_bandwidth the last word
// decides, and in "speed (s/it)" the unit.
func (h *Heading) direction(first sense, unit Unit) Direction {
	better, last := first.better, h.Words[len(h.Words)-1]
	for i, word := range h.Words {
		if word == per || word == "to" && i > 0 && senses[h.Words[i-1]].role == Measure { // time_to_accuracy
			break
		}
		if known := senses[word]; known.role == Measure {
			better = known.better
		}
	}
	switch {
	case h.has("saved", "saving", "savings", "reduction", "free", "available", "remaining", "headroom", "uptime", "mtbf", "mttf"),
		last == "capacity" && unit.Quantity == Memory, h.has("between") && h.has("failures"):
		return Higher
	case last == "drop":
		return -better
	case h.has("degradation", "penalty", "lost"), h.has("used") && unit.Quantity == Memory,
		len(h.Words) > 1 && senses[h.Words[len(h.Words)-2]].role == Measure && slices.Contains([]string{"loss", "overhead", "gap"}, last):
		return Lower
	case unit.Better != 0 && unit.Quantity != Memory:
		return unit.Better
	case h.has("memory", "mem") && h.has("utilization", "utilisation", "util"): // either may be wanted
		return 0
	}
	return better
}

// directionWithoutMeasure finds the words that override a unit, as in "dropped tokens/s". It is zero if the unit decides.
func (h *Heading) directionWithoutMeasure(unit Unit) Direction {
	words, isRate := h.Words, h.has("rate")
	if isRate {
		words = words[:slices.Index(words, "rate")]
	}
	if len(words) == 0 {
		return 0
	}
	// Any other such word may name a variant, as in "token drop (tokens/s)".
	switch last := words[len(words)-1]; {
	case mishaps[last] && (isRate || last == "lost" || strings.HasSuffix(last, "ed")):
		return Lower
	case last == "capacity" && unit.Quantity == Memory:
		return Higher
	}
	return 0
}

// Aspect gives the words that say which measure this is, such as "prefill time". It is empty for
// a column that is named after what was measured, as "Triton (GB/s)" and old_ms are.
func (h Heading) Aspect() string {
	var found []string
	for _, word := range h.Words {
		if known := senses[word]; known.role == Measure || aspects[word] {
			found = append(found, cmp.Or(known.aspect, word))
		}
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), " ")
}

// Kind is Aspect without the phases and percentiles: "time" for prefill_time_p99.
func (h Heading) Kind() string {
	return strings.Join(slices.DeleteFunc(strings.Fields(h.Aspect()), func(word string) bool { return aspects[word] }), " ")
}

// IsQuality reports whether the column says how good a model is, as accuracy and MMLU do.
func (h Heading) IsQuality() bool {
	return slices.ContainsFunc(h.Words, func(word string) bool { return senses[word].quality })
}

// Stem gives the other words: "old" for old_prefill_time_ms.
func (h Heading) Stem() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(h.Words), func(word string) bool {
		return senses[word].role == Measure || aspects[word]
	}), " ")
}

// Bounds reports whether h is the smallest or largest value of another column, as min_ms is of mean_ms.
func (h Heading) Bounds(other Heading) bool {
	rest := func(of Heading) (words []string, isBound bool) {
		for _, word := range of.Words {
			bound, isStatistic := statistics[word]
			if isBound = isBound || bound; !isStatistic {
				words = append(words, word)
			}
		}
		return words, isBound
	}
	own, isBound := rest(h)
	others, otherIsBound := rest(other)
	if !isBound || otherIsBound || h.Unit != other.Unit && h.Unit != "" {
		return false
	}
	return slices.Equal(own, others) || own == nil && other.Role == Measure
}
