package formats

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/analyses/units"
)

// An Input is a file to read.
type Input struct {
	Path    string // for errors
	Label   string // for notices, which are published
	Content []byte // decompressed, in any encoding
	Format  string // empty to go by content
	tabular.Options
}

// A File is what was read.
type File struct {
	Format *Format
	Table  *tabular.Table
	// Columns holds what the format knows of them.
	Columns map[string]vocabulary.Meaning
	// Parameters are the columns that say what was measured, so that rows which differ in one are not repeats.
	Parameters []string
	Notices    []report.Notice
	// Failed counts the checks that the tool itself reported as failed.
	Failed int
	// Summaries counts the rows of totals and averages that were skipped, and Unread those that were cut short, garbled or
	// failed.
	Summaries, Unread int
	// IsPart says that ReadParts has more rows of the same table to give.
	IsPart bool
	// Repository is the address of the code that was measured, where the file says.
	Repository string
}

// A reading is a File that is being read.
type reading struct {
	Input
	*tabular.Builder
	file File
	said report.Answer
	own  []string // the columns that the format itself defines
	// wrapper is the object that contains a list of rows, as a table.
	wrapper *tabular.Table
}

// Read reads a file. Its table may have no rows.
func Read(in Input) (*File, error) {
	r := &reading{Input: in, Builder: tabular.NewBuilder(in.Path)}
	err := r.read()
	if err == nil && r.file.Table == nil {
		r.file.Table, err = r.Table()
	}
	if err != nil {
		return nil, err
	}
	for _, column := range r.file.Table.Columns() {
		if _, known := r.file.Columns[column.Name]; !known && r.file.Format.othersAreSettings && column.Numeric() {
			r.file.Columns[column.Name] = vocabulary.Meaning{Role: vocabulary.Setting, Title: column.Name}
		}
	}
	r.file.Notices = r.said.Notices
	return &r.file, nil
}

// RequireRows refuses a file without a measurement.
func (f *File) RequireRows(in Input) error {
	if f.Table.Len() > 0 {
		return nil
	}
	why := ""
	if len(f.Notices) > 0 {
		why = ": " + strings.TrimSuffix(strings.TrimPrefix(f.Notices[0].Text, in.Label+": "), ".")
	}
	return diag.At(in.Path, 0, "has no rows of measurements (read as %s)%s", f.Format.Name, why)
}

func (r *reading) use(format *Format) {
	r.file.Format, r.file.Columns = format, map[string]vocabulary.Meaning{}
	maps.Copy(r.file.Columns, format.Columns)
}

// candidate gives the first format that passes a test: the one that was asked for, or any.
func (r *reading) candidate(test func(*Format) bool) *Format {
	if i := slices.IndexFunc(all, func(f *Format) bool { return (r.Format == "" || r.Format == f.Name) && test(f) }); i >= 0 {
		return all[i]
	}
	return nil
}

func (r *reading) read() error {
	if format := r.candidate(func(f *Format) bool { return f.isFile != nil && f.isFile(r.Content) }); format != nil {
		r.use(format)
		return format.readFile(r, r.Content)
	}
	r.decode()
	if err := r.refuse(foreignFiles); err != nil {
		return err
	}
	if format := r.logFormat(); format != nil {
		r.use(format)
		return format.readLog(r, string(r.Content))
	}
	if err := r.refuse(consoleOutputs); err != nil {
		return err
	}
	if r.Format == Markdown || r.Format == "" && isMarkdown(r.Path, r.Content) {
		r.use(markdown)
		return r.readMarkdown()
	}
	table, err := r.table()
	if asked := Find(r.Format); asked != nil && asked.readLog != nil && !tabular.IsJSON(r.Content) && (err != nil || !asked.claims(table)) {
		r.use(asked) // a log without the lines that would identify it
		return asked.readLog(r, string(r.Content))
	}
	if err != nil {
		return err
	}
	format := r.candidate(func(f *Format) bool { return r.Format != "" || f.claims(table) })
	if format == nil {
		format = Find(plainName(r.Content))
	}
	if r.use(format); format.readTable != nil {
		return format.readTable(r, table)
	}
	if r.keep(table); (format.Name == JSON || format.Name == JSONL) && table.Len() > 0 && table.Len() <= mostRowsByHand {
		r.file.Table, err = r.withARowPerSample(table)
	}
	return err
}

func (r *reading) decode() {
	switch legacy, doubtful := textfile.IsLegacy(r.Content); {
	case bytes.IndexByte(r.Content[:min(len(r.Content), headBytes)], 0) >= 0: // not text, and refused later
	case doubtful:
		r.said.Warn("%s is in an unknown encoding, so its labels are probably garbled. Save it as UTF-8.", r.Label)
	case legacy:
		r.said.Info("%s is not UTF-8, and was read as Windows-1252. If a label looks wrong, save it as UTF-8.", r.Label)
	}
	r.Content = tabular.WithoutColours(textfile.Decode(r.Content))
}

// headBytes is how much of a file is searched for what marks its kind.
const headBytes = 64 << 10

func (r *reading) head() []byte { return r.Content[:min(len(r.Content), headBytes)] }

// logFormat looks for a line that a tool prints. A long file that starts as a table is treated as a table.
func (r *reading) logFormat() *Format {
	if tabular.IsJSON(r.Content) {
		return nil
	}
	text := r.Content
	if isRegular(r.head()) {
		text = r.head()
	}
	for line := range bytes.Lines(text) {
		if format := r.candidate(func(f *Format) bool { return f.isLine != nil && f.isLine(line) }); format != nil {
			return format
		}
	}
	return nil
}

// isRegular reports whether nearly every line has commas, semicolons or tabs.
func isRegular(head []byte) bool {
	lines, delimited := 0, 0
	for line := range bytes.Lines(head) {
		if lines++; bytes.ContainsAny(line, ",;\t") && !bytes.Contains(line, []byte("NCCL")) {
			delimited++
		}
	}
	return delimited*100 >= lines*98
}

func plainName(text []byte) string {
	switch {
	case !tabular.IsJSON(text):
		return CSV
	case tabular.IsJSONObject(text) && bytes.Contains(text, []byte("}\n{")):
		return JSONL
	}
	return JSON
}

// keep takes a plain table.
func (r *reading) keep(table *tabular.Table) {
	r.file.Table, r.file.Summaries = table, table.Summaries
	isJoined := false
	if table.Len() <= mostRowsByHand && table.Len() > 0 && r.Like == nil && !tabular.IsJSON(r.Content) {
		var merged []string
		r.file.Table, isJoined = withOneHeader(table)
		if r.file.Table, merged = withMergedCellsFilled(r.file.Table); merged != nil {
			r.said.Info("%s: an empty cell in %s is taken to repeat the cell above it.", r.Label, prose.Some(merged))
		}
	}
	switch {
	case table.Twins == nil || isJoined:
	case tabular.IsJSON(r.Content) && table.Column(table.Twins[0]+" (2)") == nil:
		r.said.Warn("%s has a key twice in one row (%s), and the later value is used. Rename one.", r.Label, prose.Some(table.Twins))
	default:
		r.said.Warn("%s has more than one column named %s. The second is called %q here; rename it in the file.",
			r.Label, prose.Some(table.Twins), table.Twins[0]+" (2)")
	}
}

// table reads delimited text or JSON. An object that wraps a list of rows gives those rows.
func (r *reading) table() (*tabular.Table, error) {
	options := r.Options
	if isGBenchCSV(r.head()) {
		options.ShortRows, options.KeepSummaries = true, true
	}
	text := r.Content
	if head := r.head()[:min(len(text), boxWithin)]; boxRule.Match(head) {
		text = []byte(withoutBoxes(string(text)))
	}
	table, err := tabular.Parse(r.Path, text, options)
	if (err != nil || len(table.Names()) == 1) && len(text) < mostAlignedBytes && !tabular.IsJSON(text) && !isRegular(r.head()) {
		if aligned := withDelimiters(string(text)); aligned != "" {
			options.Decimal = cmp.Or(options.Decimal, "point")
			return tabular.Parse(r.Path, []byte(aligned), options)
		}
	}
	if err != nil || table.Len() == 0 || !tabular.IsJSONObject(r.Content) {
		return table, err
	}
	if key := listOfRows(table); key != "" {
		r.wrapper = table
		return tabular.ParseUnder(r.Path, r.Content, key, options)
	}
	return table, nil
}

// listOfRows finds the key under which an object lists its rows, or gives "".
func listOfRows(table *tabular.Table) string {
	var lists []string
	for _, column := range table.Columns() {
		name, cell := column.Name, column.Text(0)
		if !strings.HasPrefix(cell, "[") || strings.Contains(name, ".") || !tabular.IsJSON([]byte(cell)) {
			continue
		}
		if name == "benchmarks" || name == "results" && (table.Len() == 1 || strings.Contains(cell, `"command"`) || strings.Contains(cell, `"bus_bw"`)) {
			return name
		}
		if strings.Contains(cell, "{") {
			lists = append(lists, name)
		}
	}
	if len(lists) == 1 && table.Len() == 1 && !slices.ContainsFunc(all, func(f *Format) bool { return f.claims(table) }) {
		return lists[0]
	}
	return ""
}

// require checks that a table has the columns of the format that it is read as.
func (r *reading) require(table *tabular.Table, names ...string) error {
	for _, name := range names {
		if table.Len() > 0 && table.Column(name) == nil {
			return diag.At(r.Path, 0, "is not in the format %s, as its entries have no %q; remove format, or name another", r.file.Format.Name, name)
		}
	}
	return nil
}

// parameter sets a column that says what was measured. One that the user happened to name like
// a column of the format gets a prefix.
func (r *reading) parameter(name, value string) {
	if name == "file" || slices.Contains(r.own, name) {
		name = "params." + name
	}
	r.known(name, value)
}

// known is parameter for a column that the format defines.
func (r *reading) known(name, value string) {
	if len(r.file.Parameters) < tabular.MaxColumns && !slices.Contains(r.file.Parameters, name) {
		r.file.Parameters = append(r.file.Parameters, name)
	}
	r.Text(name, value)
}

// unreadable reports the log lines that start like measurements but cannot be parsed.
func (r *reading) unreadable(lines []int) {
	if r.file.Unread += len(lines); len(lines) > 0 {
		r.said.Dropped("%s: left out %s cut short or garbled, the first on line %d.", r.Label, units.Count(len(lines), "row"), slices.Min(lines))
	}
}
