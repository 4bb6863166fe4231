package logs

import (
	"bytes"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/formats"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// stepNames are the headings of a step column, folded, the likeliest first.
var stepNames = strings.Fields("globalstep optimizerstep step trainstep trainingstep currentsteps " +
	"iteration iter iternum steps iterations iters it update updates numupdates batch batchidx epoch")

var stepWord = regexp.MustCompile(`(?i)step|iter|epoch|update|batch|\bit\b|log_history`)

func mayBeTable(head []byte) bool { return stepWord.Match(textfile.Decode(head)) }

// A table is a file of cells on its way to becoming runs.
type table struct {
	*tabular.Table
	file   *File
	format string
	axes   []dataset.Use

	steps, times     []float64
	dated, stopwatch bool
	assumed          string
	numbers          []tableColumn
	labels           []*tabular.Column
}

// A tableColumn is a column of numbers, under the name that says what they are.
type tableColumn struct {
	name, run string
	alias     string // a name that says more, or ""
	cells     *tabular.Column
	values    []float64
}

func readTable(files engine.Files, file dataset.File, decimal string) (*File, error) {
	content, err := input.ReadAll(files, file.Name)
	if err != nil {
		return nil, err
	}
	in := formats.Input{Path: file.Name, Label: file.Title(), Content: content, Options: tabular.Options{Decimal: decimal}}
	read, err := readCells(in)
	if end := bytes.LastIndexByte(content, '\n') + 1; (err != nil || read.Runs == nil || read.Cut) && end > 0 && end < len(content) {
		in.Content = content[:end] // the job may be writing the last row
		if shorter, stillWrong := readCells(in); stillWrong == nil && shorter.Runs != nil {
			shorter.Cut = true
			return shorter, nil
		}
	}
	if err == nil {
		read.Cut = false // nothing was left out
	}
	return read, err
}

func readCells(in formats.Input) (*File, error) {
	t := &table{file: &File{}}
	if err := t.parse(in); err != nil {
		header, _, _ := bytes.Cut(in.Content, []byte("\n"))
		if t.format == trainerState || contains(bytes.ToLower(header), "loss") && stepWord.Match(header) {
			return nil, err
		}
		return t.file, nil // text that is not a table has no steps
	}
	t.file.Cut = endsInsideRow(t.Table, in.Content)
	step, err := t.findSteps()
	if step == nil && !slices.ContainsFunc(t.Names(), func(name string) bool { return strings.HasSuffix(name, " - "+ownStep) }) {
		return t.file, err
	}
	if err := t.sortColumns(step, path.Base(in.Path)); err != nil {
		return nil, err
	}
	return t.file, t.build()
}

func (t *table) parse(in formats.Input) (err error) {
	if text := textfile.Decode(in.Content); tabular.IsJSONObject(text) && contains(text, `"log_history"`) {
		t.format = trainerState
		t.Table, err = tabular.ParseUnder(in.Path, text, "log_history", in.Options)
		return err
	}
	read, err := formats.Read(in)
	if err == nil {
		t.Table, t.format, t.file.Summaries, t.file.Notices = read.Table, read.Format.Title, read.Summaries, read.Notices
	}
	return err
}

// W&B adds each run's own steps to a chart whose x axis is something else.
const ownStep = "_step"

const trainerState = "Hugging Face trainer_state.json"

// isNamed allows a group before the name, as in "train/global_step", but not a unit, as in "ms/step".
func isNamed(heading, folded string) bool {
	group, name, isGrouped := strings.Cut(tabular.Fold(heading), "/")
	return group == folded && !isGrouped || name == folded && strings.HasPrefix(group, "train")
}

// findSteps takes the likeliest column that holds whole numbers.
func (t *table) findSteps() (found *tabular.Column, problem error) {
	for _, name := range stepNames {
		for _, column := range t.Columns() {
			if !isNamed(column.Name, name) || column.IsEmpty() {
				continue
			}
			steps, err := column.Floats()
			if bad := slices.IndexFunc(steps, func(step float64) bool { return !isStep(step) && !math.IsNaN(step) }); err == nil && bad >= 0 {
				err = t.Errorf(bad, "%.40q in column %q is not the number of a step; steps are whole numbers from 0", column.Text(bad), column.Name)
			}
			if err == nil {
				t.steps = steps
				t.use(dataset.Column{Name: column.Name, Meaning: vocabulary.Meaning{Role: vocabulary.Setting}, From: dataset.FromHeading}, "step")
				return column, nil
			}
			if numbers, words := dataset.CountCells(column, t.Len()); numbers > words && lossAmong(t.Names(), nil) >= 0 {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (t *table) use(column dataset.Column, as string) {
	t.axes = append(t.axes, dataset.Use{Column: column, As: as})
}

// sortColumns separates the columns of times, numbers and labels.
func (t *table) sortColumns(step *tabular.Column, fileName string) error {
	isExport := t.isExport(step)
	for _, cells := range t.Columns() {
		c, described := tableColumn{name: cells.Name, cells: cells}, dataset.Describe(cells, t.Len(), nil)
		switch cut := strings.LastIndex(c.name, " - "); {
		case cells == step || cells.IsEmpty() || t.format == trainerState && c.name == "train_loss": // the mean of the whole run
			continue
		case t.format == trainerState && c.name == "train_runtime":
			t.takeRuntime(cells, described)
			continue
		case isExport && cut < 0:
			t.labels = append(t.labels, cells)
			continue
		case isExport && isBound(c.name):
			continue
		case isExport:
			t.format, c.run, c.name = "W&B chart export", c.name[:cut], c.name[cut+len(" - "):]
		case c.name == "Value" && t.Column("Wall time") != nil: // TensorBoard's download has the tag in its file's name only
			t.format = "TensorBoard CSV"
			t.nameByTag(&c, fileName)
		}
		if described.Role == vocabulary.Time && described.Clock != tabular.EitherOrder {
			t.takeDates(cells, described)
			continue
		}
		if described.From == dataset.FromUnitsRow || described.From == dataset.FromCellUnits {
			c.name += " (" + described.Unit + ")"
		}
		metric := MetricOf(c.name)
		if numbers, words := dataset.CountCells(cells, t.Len()); described.Role == vocabulary.Label && (metric == "" || words > numbers) {
			t.labels = append(t.labels, cells)
			continue
		}
		var err error
		if c.values, err = numbersOf(cells, t.Len(), described.Unit); err != nil && metric != "" {
			return err
		}
		if err == nil && !t.takeElapsed(&c, described) {
			t.numbers = append(t.numbers, c)
		}
	}
	return nil
}

// nameByTag names a loss after the tag in "run-a-tag-train_loss.csv", or after a file name that the user chose.
func (t *table) nameByTag(c *tableColumn, fileName string) {
	tag := strings.TrimSuffix(strings.TrimSuffix(fileName, ".gz"), ".csv")
	if _, after, ok := strings.Cut(tag, "-tag-"); ok {
		tag = after
	}
	if metric := MetricOf(tag); metric == Loss || metric == EvalLoss {
		c.name = string(metric)
	}
	if strings.HasPrefix(tag, strings.ReplaceAll(bySamples, "/", "_")) {
		t.assumed = samplesAreSteps
	}
}

// isExport recognises W&B's headings, which are "RUN - metric".
func (t *table) isExport(step *tabular.Column) bool {
	named, others := 0, 0
	for _, c := range t.Columns() {
		switch isNamed := strings.Contains(c.Name, " - "); {
		case isNamed && isBound(c.Name):
			return true
		case isNamed:
			named++
		case c != step && !c.IsEmpty():
			others++
		}
	}
	return named > others
}

func isBound(heading string) bool {
	return strings.HasSuffix(heading, "__MIN") || strings.HasSuffix(heading, "__MAX")
}

// numbersOf reads cells in a unit.
func numbersOf(cells *tabular.Column, rows int, unit string) ([]float64, error) {
	values := make([]float64, rows)
	for row := range values {
		value, written, err := cells.Quantity(row)
		if written != "" && written != unit {
			convert, ok := vocabulary.Conversion(written, unit)
			if !ok {
				_, err = cells.Float(row)
				return nil, err
			}
			value = convert(value)
		}
		if err != nil {
			return nil, err
		}
		if values[row] = value; math.IsInf(value, 0) || math.IsNaN(value) && cells.SaysNaN(row) {
			values[row] = notFinite
		}
	}
	return values, nil
}
