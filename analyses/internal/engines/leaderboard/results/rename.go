package results

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
	"github.com/shardbook/shardbook/analyses/param"
)

// renames is the value of `rename`. A header needs to exist in only one of the files.
type renames struct {
	ours    []string
	headers map[string][]string
	found   map[string]bool
}

func parseRenames(table param.Table) (*renames, error) {
	r := &renames{headers: map[string][]string{}, found: map[string]bool{}}
	known := slices.DeleteFunc(ownColumns(), func(name string) bool { return name == "pareto" || name == "result" || name == "rank" })
	parsed, err := dataset.ParseRenames(table, known, "workload", "setup")
	for _, each := range parsed {
		r.ours, r.headers[each.Ours] = append(r.ours, each.Ours), each.Headings
	}
	return r, err
}

func (r *renames) has(ours string) bool { return r.headers[ours] != nil }

// columns gives the columns of a sheet that stand for one of ours, or nil.
func (r *renames) columns(ours string, s *sheet) []*tabular.Column {
	var columns []*tabular.Column
	for _, header := range r.headers[ours] {
		if column := s.find(header); column != nil {
			columns, r.found[header] = append(columns, column), true
			s.use(column, ours, dataset.FromDirective)
		}
	}
	return columns
}

// find looks up a header that the author typed, preferring its exact spelling.
func (s *sheet) find(header string) *tabular.Column {
	if slices.Contains(s.table.Names(), header) {
		return s.table.Column(header)
	}
	return s.column(header)
}

// check refuses a header that none of the files has.
func (r *renames) check(seen []string) error {
	var problems diag.List
	for _, ours := range r.ours {
		for _, header := range r.headers[ours] {
			if !r.found[header] {
				problems = append(problems, diag.Entry("rename", ours, "rename: the data has no column %q%s", header, diag.SuggestOrList(header, seen)))
			}
		}
	}
	return problems.Err()
}

// expectedHeaders lists the headers that distinguish a table's header row from a title above it.
func (r *renames) expectedHeaders() []string {
	headers := slices.Concat(ownColumns(), modelHeaders, archHeaders, []string{"avg_ns", "avg_ts", "Scenario", "Performance_Result"})
	for _, from := range slices.Concat(sources, factSources) {
		for _, header := range from.headers {
			headers = append(headers, header, "report."+header)
		}
	}
	for _, ours := range r.ours {
		headers = append(headers, r.headers[ours]...)
	}
	return headers
}
