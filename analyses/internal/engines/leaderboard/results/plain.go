package results

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
	"github.com/shardbook/shardbook/analyses/units"
)

// A team's own table has its own headings. They are matched with our columns by the vocabulary
// that every engine shares, and each match is shown in the reading.

func (s *sheet) isPlain() bool {
	return s.source.Format.Columns == nil && s.source.Format.Name != formats.Optimum && !s.isOfLLMPerf()
}

// plainLabels gives further headings for our columns of text.
var plainLabels = map[string][]string{
	"model":        {"name", "llm", "checkpoint"},
	"hardware":     {"gpu", "gpu_name", "gpu_type", "accelerator"},
	"quantization": {"quant", "quantisation", "quant_type", "quant_method"},
	"backend":      {"engine", "framework", "inference_engine"},
}

// workloadLabels are the folded headings of text that names a workload.
var workloadLabels = strings.Fields("scenario dataset task usecase input/output in/out isl/osl prompt/output")

// rowsJudged is how many rows decide what a column is.
const rowsJudged = 2000

func (s *sheet) describe(column *tabular.Column) dataset.Column {
	described, isKnown := s.described[column.Name]
	if !isKnown {
		described = dataset.Describe(column, min(s.table.Len(), rowsJudged), s.source.Columns)
	}
	if s.described != nil && !column.IsEmpty() {
		s.described[column.Name] = described
	}
	return described
}

// A match is what the words and the unit of a column say that it is.
type match struct {
	measure model.Measure
	sure    bool // its words say so, and not only its unit
}

func matchMeasure(column dataset.Column) (m match, ok bool) {
	words := vocabulary.Words(column.Name)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	prefill, whole := has("ttft", "prefill", "prompt", "pp", "input", "first"), has("e2e", "e2el", "end")
	perToken, tail := has("tpot", "token", "tok") && !prefill, has("p99")
	switch quantity := vocabulary.QuantityOf(column.Unit); {
	case has("params", "parameters") && column.Unit == "":
		return match{model.ParamsB, true}, true
	case column.Role != vocabulary.Measure && !has("size", "weights") || (has("min", "max") || slices.ContainsFunc(words, isOtherPercentile)) && quantity != vocabulary.Memory || has("itl"):
	case vocabulary.IsDuration(column.Unit) && tail:
		return match{pick(prefill, model.PrefillP99S, model.PerTokenP99S), true}, prefill || perToken
	case vocabulary.IsDuration(column.Unit) && (prefill || perToken):
		return match{pick(prefill, model.PrefillS, model.PerTokenS), true}, true
	case vocabulary.IsDuration(column.Unit):
		return match{model.E2ES, whole || has("total")}, whole || has("total") || vocabulary.Read(column.Name).Stem() == "" && !has("decode", "load", "compile", "startup")
	case quantity == "tokens/time" && (prefill || whole):
		return match{pick(prefill, model.PrefillTPS, model.E2ETPS), true}, true
	case quantity == "tokens/time" && has("total", "server", "aggregate", "system"):
		return match{model.TotalTPS, true}, true
	case quantity == "tokens/time":
		return match{model.DecodeTPS, has("decode", "generation", "gen", "tg", "eval")}, true
	case quantity == "requests/time":
		return match{model.RequestsPerS, true}, true
	case quantity == "tokens/energy":
		return match{model.TokensPerKWh, true}, true
	case quantity == vocabulary.Memory && has("reserved"):
		return match{model.ReservedMB, true}, true
	case quantity == vocabulary.Memory && has("weights", "size", "disk", "file") && !has("memory", "mem", "vram", "cache"):
		return match{model.WeightsMB, true}, true
	case quantity == vocabulary.Memory:
		return match{model.MemoryMB, true}, !has("cache", "kv", "host", "cpu", "free", "total")
	case column.Better != 0 && (column.Unit == "" || column.Unit == units.Percent):
		return match{pick(column.Better == vocabulary.Higher, model.Score, model.Loss), false}, vocabulary.Read(column.Name).IsQuality()
	}
	return m, false
}

// isOtherPercentile recognises a percentile that the results have no column for.
func isOtherPercentile(word string) bool {
	digits, ok := strings.CutPrefix(word, "p")
	percent, err := strconv.Atoi(digits)
	return ok && err == nil && percent != 50 && percent != 99
}

func pick(first bool, a, b model.Measure) model.Measure {
	if first {
		return a
	}
	return b
}

// ownFeeds matches the columns that neither `rename` nor a known heading has taken.
func (s *sheet) ownFeeds(known []feed) (feeds []feed) {
	fed := func(m model.Measure) bool {
		return slices.ContainsFunc(slices.Concat(known, feeds), func(from feed) bool { return from.measure == m })
	}
	var unplaced []string
	for _, sure := range []bool{true, false} { // so that "Decode tok/s" wins over a bare "tok/s" before it
		for _, column := range s.table.Columns() {
			if s.isUsed(column) || column.IsEmpty() {
				continue
			}
			described := s.describe(column)
			switch found, ok := matchMeasure(described); {
			case ok && found.sure == sure && !fed(found.measure):
				feeds = append(feeds, s.ownFeed(column, found))
			case !sure && described.UnreadableAt > 0:
				s.said.Warn("%s", described.UnreadableText(s.table))
			case !sure && described.Role == vocabulary.Measure:
				unplaced = append(unplaced, strconv.Quote(column.Name))
			}
		}
	}
	if at := slices.IndexFunc(feeds, func(from feed) bool { return from.measure == model.PerTokenS }); at >= 0 && !fed(model.DecodeTPS) {
		feeds = append(feeds, s.converting(feeds[at].column, Describe(model.DecodeTPS)))
	}
	if unplaced != nil {
		s.said.Warn(`Not used: %s. To use a column, put its unit in its heading, or name it with rename, as in rename = { decode_tps = "…" }.`, prose.Some(unplaced))
	}
	return feeds
}

func (s *sheet) ownFeed(column *tabular.Column, found match) feed {
	m := Describe(found.measure)
	s.use(column, m.Name, "")
	if !found.sure {
		s.assumptions = append(s.assumptions, fmt.Sprintf("%s as the %s", prose.Shorten(column.Name, 40), m.Noun))
		s.said.Info("%q is taken as the %s. To choose another column, set rename = { %s = \"…\" }.", column.Name, m.Noun, m.Name)
	}
	if IsQuality(m.ID) && mixesShares(column, s.table.Len()) {
		s.said.Warn("%q has both percentages and numbers below 1, and neither is converted. Write all of them one way.", column.Name)
	}
	from := s.converting(column, m)
	if m.ID == model.ParamsB {
		from.convert = inBillions
	}
	return from
}

// mixesShares recognises 0.9 beside 71%.
func mixesShares(column *tabular.Column, rows int) bool {
	percent, fraction := false, false
	for row := range min(rows, rowsJudged) {
		value, unit, _ := column.Quantity(row) // NaN, when unreadable, is neither
		percent, fraction = percent || unit == units.Percent, fraction || unit == "" && value > 0 && value < 1
	}
	return percent && fraction
}

// scoreOrLoss gives the measure of a column that is named as the score.
func (s *sheet) scoreOrLoss(column *tabular.Column, from dataset.Evidence) Measure {
	if s.describe(column).Better != vocabulary.Lower {
		return Describe(model.Score)
	}
	loss := Describe(model.Loss)
	s.uses = slices.DeleteFunc(s.uses, func(use dataset.Use) bool { return use.As == "score" })
	s.use(column, loss.Name, from)
	s.said.Info("Lower is better for %q, so it is shown as the loss and not as the score.", column.Name)
	return loss
}

// inBillions treats a number that is too large to be in billions as a plain count.
func inBillions(value float64) float64 {
	const largest = 1e5
	if value > largest {
		return value / 1e9
	}
	return value
}

// isOwnSetting recognises round numbers that were varied, or a few labels such as the kernel or a model's size. The
// name of a machine may be private.
func isOwnSetting(column *tabular.Column, heading vocabulary.Heading) bool {
	const mostLabels = 32
	if column.Numeric() {
		return heading.Role == vocabulary.Setting && dataset.LooksDesigned(column)
	}
	_, labels := column.Keys()
	return len(labels) <= mostLabels && !slices.Contains(heading.Words, "machine") &&
		!privateName.MatchString(columnName(column.Name)) && !holdsPrivateText(column)
}

// holdsPrivateText reports whether some cell is a path, an address or a list.
func holdsPrivateText(column *tabular.Column) bool {
	_, labels := column.Keys()
	return slices.ContainsFunc(labels, func(label string) bool { return isPrivateOrList(label) || withoutFolders(label) != label })
}

// readOwnSettings separates runs that differ in a setting such as the context length, tp or the kernel.
func (s *sheet) readOwnSettings() {
	for _, column := range s.table.Columns() {
		heading := vocabulary.Read(column.Name)
		if slices.Contains(workloadLabels, tabular.Fold(column.Name)) && !s.isUsed(column) && !s.renames.has("workload") && !column.Numeric() && !column.IsEmpty() &&
			!holdsPrivateText(column) {
			s.use(column, "workload", dataset.FromHeading)
			s.addWorkload(settingName(column), "*", s.cells(column))
		}
		if s.isUsed(column) || !heading.Subject || !isOwnSetting(column, heading) {
			continue
		}
		values := s.settingCells(column)
		if !slices.ContainsFunc(values, func(value string) bool { return value != values[0] }) {
			continue
		}
		isWorkload := slices.ContainsFunc(heading.Words, func(word string) bool {
			return slices.Contains(strings.Fields("batch bs len length seqlen seq tokens context ctx concurrency clients users rate"), word)
		})
		if name := settingName(column); isWorkload && !s.renames.has("workload") {
			s.use(column, "workload", dataset.FromHeading)
			s.addWorkload(name, strings.ReplaceAll(columnName(column.Name), "_", " ")+" *", values)
		} else {
			s.use(column, "setup", dataset.FromHeading)
			s.addSetting(name, values, true)
		}
	}
}
