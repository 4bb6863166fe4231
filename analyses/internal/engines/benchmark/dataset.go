package benchmark

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/benchmark/formats"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

const (
	fileColumn     = "file"
	maxFileNotices = 8
)

// A dataset is every file as one table. The exported fields are packed with it.
type dataset struct {
	table *tabular.Table

	Format string
	Labels []string // the values of the file column, in order
	// Distinct says that the author set the files apart, by labels or by latest.
	Distinct bool
	// Baseline is the label that the way data was written marks as the one to compare with.
	Baseline string
	// Parameters say what was measured. Measures, in a plain table, hold the measurements.
	Parameters, Measures []string
	Notices              []report.Notice
	Failed               int
}

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	sources, err := engine.Sources(p, files, "data")
	if err != nil {
		return nil, err
	}
	d := &dataset{Distinct: sources[0].Label != "" || p.Has("latest")}
	var tables []*tabular.Table
	var problems diag.List
	for _, source := range sources {
		names := shortNames(source.Files)
		for i, name := range source.Files {
			label := cmp.Or(source.Label, names[i])
			in := formats.Input{Path: name, Label: label, Format: p.Text("format"), Decimal: p.Text("decimal")}
			table, err := d.read(files, in)
			if err != nil {
				problems = append(problems, diag.From(err)...)
				continue
			}
			// A lone table's own column of that name says more than its file's name.
			if !slices.Contains(table.Names(), fileColumn) || d.Distinct || len(source.Files) > 1 {
				table = table.With(fileColumn, label)
				d.Labels = append(d.Labels, label)
			}
			tables = append(tables, table)
		}
		if strings.EqualFold(source.Label, "baseline") {
			d.Baseline = source.Label
		}
	}
	if problems != nil {
		return nil, problems
	}
	if d.table, err = tabular.Concat(tables...); err != nil {
		return nil, err
	}
	if d.Labels = slices.Compact(d.Labels); sources[0].Label == "" && p.Has("latest") {
		d.Baseline = d.Labels[0]
	}
	if formats.IsTable(d.Format) {
		own := slices.DeleteFunc(slices.Clone(d.table.Names()), func(name string) bool { return name == fileColumn && d.Labels != nil })
		d.Parameters, d.Measures = classifyColumns(d.table, own)
	}
	d.trimNotices()
	return d, nil
}

func (d *dataset) read(files engine.Files, in formats.Input) (table *tabular.Table, err error) {
	if in.Content, err = input.ReadText(files, in.Path); err != nil {
		return nil, err
	}
	file, err := formats.Read(in)
	if err != nil {
		return nil, err
	}
	d.Format = cmp.Or(d.Format, file.Format)
	if file.Format != d.Format && (!formats.IsTable(file.Format) || !formats.IsTable(d.Format)) {
		return nil, diag.At(in.Path, 0, "is in the format %s, but the files before it are %s; give each tool's results a directive of their own", file.Format, d.Format)
	}
	for _, name := range file.Parameters {
		if !slices.Contains(d.Parameters, name) {
			d.Parameters = append(d.Parameters, name)
		}
	}
	d.Notices, d.Failed = append(d.Notices, file.Notices...), d.Failed+file.Failed
	return file.Table, nil
}

// trimNotices keeps a folder of broken runs from burying the page.
func (d *dataset) trimNotices() {
	if len(d.Notices) <= maxFileNotices {
		return
	}
	var more report.Answer
	rest := d.Notices[maxFileNotices-1:]
	more.Warn("There are %d more notices about the files.", len(rest))
	more.Notices[0].Dropped = slices.ContainsFunc(rest, func(n report.Notice) bool { return n.Dropped })
	d.Notices = append(d.Notices[:maxFileNotices-1], more.Notices...)
}

// shortNames gives base names, with as many folders before them as it takes to tell them apart.
func shortNames(paths []string) []string {
	names := make([]string, len(paths))
	for depth := 1; ; depth++ {
		seen, longer := map[string]bool{}, false
		for i, name := range paths {
			parts := strings.Split(name, "/")
			names[i] = path.Join(parts[max(0, len(parts)-depth):]...)
			seen[names[i]], longer = true, longer || len(parts) > depth
		}
		if len(seen) == len(paths) || !longer {
			return names
		}
	}
}

// Pack publishes the rows that pass where, and of those the columns that the analysis read.
func (d *dataset) Pack(p param.Set) ([]byte, []string, error) {
	s, err := newStudy(p, d)
	if err != nil {
		return nil, nil, err
	}
	columns := s.frame.usedColumns()
	published := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(columns, name) })
	}
	public := *d
	public.Parameters, public.Measures = published(d.Parameters), published(d.Measures)
	if public.Labels = nil; slices.Contains(columns, fileColumn) {
		public.Labels = s.frame.labels
	}
	if !slices.Contains(public.Labels, d.Baseline) {
		public.Baseline = ""
	}
	packed, err := json.Marshal(public)
	return append(append(packed, '\n'), s.frame.table.Pack(columns)...), columns, err
}

func unpack(packed []byte) (engine.Dataset, error) {
	details, table, _ := bytes.Cut(packed, []byte("\n"))
	d := &dataset{}
	err := json.Unmarshal(details, d)
	if err == nil {
		d.table, err = tabular.Unpack(table)
	}
	return d, err
}
