package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// A packed Set is one line of JSON, the preface, and then a packed table.
type preface struct {
	Failed   int
	Notices  []report.Notice
	Settings []string
}

// textMark starts each cell of text, so that a label such as "NA" does not come back as missing.
const textMark = "'"

// The columns of a packed table that are neither Labels, Measures nor settings.
const (
	experimentColumn = "experiment"
	resultColumn     = "result"
	starredColumn    = "score*"
)

// Rows implements engine.Counted.
func (s *Set) Rows() int { return len(s.Runs) }

// Pack implements engine.Dataset. It holds every run, since readers may undo the author's filters.
func (s *Set) Pack(param.Set) ([]byte, []string, error) {
	b := tabular.NewBuilder("")
	marked := Memoized(func(text string) string { return textMark + text })
	text := func(column, value string) {
		if value != "" {
			b.Text(column, marked(value))
		}
	}
	for id := range s.Runs {
		run := &s.Runs[id]
		b.Row(0)
		for _, label := range Labels {
			text(label.Name, *label.Of(run))
		}
		text(experimentColumn, s.Experiments[id])
		for _, m := range Measures {
			if run.Has(m.ID) {
				b.Float(m.Name, run.Get(m.ID))
			}
		}
		if s.IsSubmission(run) {
			b.Float(resultColumn, s.Results[id])
		}
		if s.Starred[id] {
			text(starredColumn, "*")
		}
		for _, setting := range s.Settings {
			text(setting.Name, setting.Values[id])
		}
	}
	table, err := b.Table()
	if err != nil {
		return nil, nil, err
	}
	head := preface{Failed: s.Failed, Notices: s.Notices}
	for _, setting := range s.Settings {
		head.Settings = append(head.Settings, setting.Name)
	}
	packed, err := json.Marshal(head)
	published := slices.DeleteFunc(slices.Clone(table.Names()), func(name string) bool { return name == starredColumn })
	return slices.Concat(packed, []byte("\n"), table.Pack(table.Names())), published, err
}

// Unpack reverses Set.Pack.
func Unpack(packed []byte) (engine.Dataset, error) {
	line, rest, _ := bytes.Cut(packed, []byte("\n"))
	table, err := tabular.Unpack(rest)
	if err != nil {
		return nil, err
	}
	var head preface
	if err := json.Unmarshal(line, &head); err != nil || table.Len() == 0 || table.Len() > MaxRuns || len(head.Settings) > MaxSettings+1 {
		return nil, errors.New("the published runs are damaged; build the site again")
	}
	// Names are matched exactly here, as a setting's may fold like one of ours.
	column := func(name string) *tabular.Column {
		if !slices.Contains(table.Names(), name) {
			return nil
		}
		return table.Column(name)
	}
	texts := func(name string) []string {
		if column(name) == nil {
			return make([]string, table.Len())
		}
		values := column(name).Texts()
		for i, value := range values {
			values[i] = strings.TrimPrefix(value, textMark)
		}
		return values
	}

	s := newSet(table.Len())
	s.Failed, s.Notices, s.Experiments = head.Failed, head.Notices, texts(experimentColumn)
	for _, label := range Labels {
		for id, value := range texts(label.Name) {
			*label.Of(&s.Runs[id]) = value
		}
	}
	for id, star := range texts(starredColumn) {
		s.Starred[id] = star != ""
	}
	for _, name := range head.Settings {
		s.Settings = append(s.Settings, Setting{Name: name, Values: texts(name)})
	}
	numbers := func(name string) (values []float64) {
		if column(name) != nil && err == nil {
			values, err = column(name).Floats()
		}
		return values
	}
	for _, m := range Measures {
		for id, value := range numbers(m.Name) {
			s.Runs[id].Set(m.ID, value)
		}
	}
	s.Results = numbers(resultColumn)
	return s, err
}
