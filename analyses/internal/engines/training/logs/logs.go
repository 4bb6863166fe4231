// Package logs reads what training jobs write: the text that frameworks print, TensorBoard event
// files, and tables. Each becomes runs of numbered steps, and nothing but numbers is kept.
package logs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// Formats lists what Read takes, for people.
const Formats = "the output of Megatron-LM, Megatron-DeepSpeed, torchtitan, Hugging Face Trainer, NeMo, nanotron or MaxText; " +
	"trainer_state.json; a TensorBoard event file; a W&B chart export; or a table with a step column and a loss column"

// ErrNoSteps is the error of a file that is none of those.
var ErrNoSteps = errors.New("has no training steps; training reads " + Formats)

// The kinds of row.
const (
	Other    = iota // has only such values as an evaluation's
	Trained         // a training step
	Launched        // the first training step that a process logged
)

// A Run has a row for each step in the order logged, so steps come again after a restart.
// In its series, NaN is missing, and +Inf stands for every logged value that is not finite.
type Run struct {
	Name   string // where a file holds several
	Format string // for people
	// Times are in seconds, and have no fixed zero unless Dated.
	Steps, Times, Kinds series.Series `json:"-"`
	Columns             []*Column

	// Settings holds the few numbers that describe the job, by the plan's names for them.
	Settings map[string]float64
	// The most memory that a line other than a step's reported, or 0.
	AllocatedGiB, ReservedGiB float64
	// Unnumbered says that the steps only count the lines, since the log has no step numbers.
	Unnumbered, Dated bool
	// Rounded says that some steps share a number, since a progress bar rounded it.
	Rounded bool `json:",omitempty"`
	// Stopwatch says that the times start again with each process, as those of a progress bar do.
	Stopwatch bool `json:",omitempty"`
	// AssumedTime is what had to be guessed about the times, as words that follow "assuming".
	AssumedTime string
	// Axes describes the columns of a table that gave the steps, the times and the runs' names.
	Axes []dataset.Use
	// Earlier counts the runs before this one, Repeats the lines that a later one replaced, and
	// Placeholders those whose loss was not real.
	Earlier, Repeats, Placeholders int
}

// A Column is one logged quantity.
type Column struct {
	Name string // as logged
	meaning
	Values series.Series `json:"-"`
}

// A File is what one file held.
type File struct {
	Runs []*Run
	// Unread counts what looked like steps and could not be read. FirstUnread is a line's number, or a record's.
	Unread, FirstUnread int
	Binary              bool
	// Cut says that the last line or record was incomplete, and Lost that nothing after the unread record could be found.
	Cut, Lost bool
	// Summaries counts a table's rows of totals, and Texts its unused columns of text.
	Summaries, Texts int
	Notices          []report.Notice
}

// Read recognises a file by its content. Decimal is the value of tabular.DecimalParam.
func Read(files engine.Files, file dataset.File, decimal string) (read *File, err error) {
	var head []byte
	err = stream(files, file.Name, func(from *bufio.Reader) error {
		head, _ = from.Peek(headBytes) // an error comes again with the first read
		if head = slices.Clone(head); !isEventFile(head) {
			read, err = readText(from, head)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case isEventFile(head):
		read, err = readEvents(files, file.Name)
	case read.Runs == nil && read.Unread == 0 && mayBeTable(head):
		read, err = readTable(files, file, decimal)
	}
	if err != nil {
		return nil, err
	}
	if read.Runs == nil {
		return nil, dataset.Foreign{Err: read.noSteps(file.Name)}
	}
	return read, nil
}

// headBytes is how much of a file tells its kind.
const headBytes = 64 << 10

func stream(files engine.Files, name string, read func(*bufio.Reader) error) error {
	file, err := input.Open(files, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(bufio.NewReaderSize(file, headBytes)); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (f *File) unread(place int) {
	f.Unread, f.FirstUnread = f.Unread+1, cmp.Or(f.FirstUnread, place)
}

func (f *File) add(run *Run) {
	if run != nil {
		f.Runs = append(f.Runs, run)
	}
}

// Len counts the rows.
func (r *Run) Len() int { return r.Steps.Len() }

// Find gives the column of a metric, or nil.
func (r *Run) Find(metric Metric) *Column {
	return r.first(func(c *Column) bool { return c.Metric == metric })
}

// Named gives the column that was logged under a name, or nil.
func (r *Run) Named(name string) *Column {
	return r.first(func(c *Column) bool { return c.Name == name })
}

// remove takes a column out of the run, and gives it or nil.
func (r *Run) remove(name string) *Column {
	column := r.Named(name)
	r.Columns = slices.DeleteFunc(r.Columns, func(c *Column) bool { return c == column })
	return column
}

func (r *Run) first(matches func(*Column) bool) *Column {
	if i := slices.IndexFunc(r.Columns, matches); i >= 0 {
		return r.Columns[i]
	}
	return nil
}

// Reader reads the column's values. A nil column has only missing ones.
func (c *Column) Reader() *series.Reader {
	if c == nil {
		return &series.Reader{}
	}
	return c.Values.Reader()
}

// Extend adds the next segment of the same run.
func (r *Run) Extend(next *Run) {
	rows := r.Len()
	for _, column := range next.Columns {
		own := r.first(func(c *Column) bool { return c.Metric == column.Metric && (c.Metric != "" || c.Name == column.Name) })
		if own == nil {
			own = &Column{Name: column.Name, meaning: column.meaning}
			r.Columns = append(r.Columns, own)
		}
		own.Values.PadTo(rows)
		own.Values.Extend(column.Values)
	}
	steps := next.Steps
	if r.Unnumbered && next.Unnumbered {
		counts, before := steps.Values(), r.Steps.Reader().At(rows-1)
		for i := range counts {
			counts[i] += before
		}
		steps = series.Of(counts)
	}
	r.Steps.Extend(steps)
	r.Times.Extend(next.Times)
	r.Kinds.Extend(next.Kinds)
	maps.Copy(r.Settings, next.Settings)
	r.AllocatedGiB, r.ReservedGiB = max(r.AllocatedGiB, next.AllocatedGiB), max(r.ReservedGiB, next.ReservedGiB)
	r.Dated, r.Rounded, r.Stopwatch = r.Dated && next.Dated, r.Rounded || next.Rounded, r.Stopwatch || next.Stopwatch
	r.Repeats, r.Placeholders = r.Repeats+next.Repeats, r.Placeholders+next.Placeholders
}

func (f *File) noSteps(name string) error {
	if f.Unread > 0 && !f.Binary {
		return diag.At(name, f.FirstUnread, "has no training steps that can be read, though this line looks like one (%s in all); training reads %s",
			units.Count(f.Unread, "such line"), Formats)
	}
	return ErrNoSteps
}

// WithoutValues gives the column's name and meaning alone.
func (c *Column) WithoutValues() *Column { return &Column{Name: c.Name, meaning: c.meaning} }
