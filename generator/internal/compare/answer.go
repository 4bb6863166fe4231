package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// Without `columns`, this many parameters and this many values are listed.
const defaultColumns = 4

// A Place is where a compare block stands.
type Place struct {
	Folder    string                   // the page's, from content/
	HasFolder func(folder string) bool // whether the site has pages there
	Href      func(url string) string  // leads from the page to a URL given from the site's root
}

type rows []*Candidate

// Answer gathers the matching candidates. Problems carry a Key; with errors there is no view.
func (q *Query) Answer(candidates []Candidate, at Place) (*report.View, diag.List) {
	folder, problems := q.folder(at.Folder, at.HasFolder)
	if problems != nil {
		return nil, problems
	}
	var found rows
	for i := range candidates {
		if q.matches(&candidates[i], folder) {
			found = append(found, &candidates[i])
		}
	}
	view := &report.View{}
	if found == nil {
		view.Warn("No directive matches. Only those with an id are compared.")
		return view, diag.List{diag.Diagnostic{Warning: true, Message: "compare finds nothing; check that the directives have an id, and that they match engine, tags and under"}}
	}
	if problems := q.checkNames(found); problems != nil {
		return nil, problems
	}
	sortBy, descending := q.order()
	found.sort(sortBy, descending)
	columns := q.keys.Texts("columns")
	if columns == nil {
		columns = found.differing([]string{sortBy, q.keys.Text("x"), q.keys.Text("y")})
	}
	shown := func(block string) bool { return !q.keys.Has("show") || slices.Contains(q.keys.Texts("show"), block) }
	if y := cmp.Or(q.keys.Text("y"), found.measure(append([]string{sortBy}, columns...))); y != "" && shown("chart") {
		view.Add("chart", found.chart(q.keys.Text("x"), y))
	}
	if shown("table") {
		view.Add("table", report.Block{Table: found.table(columns, at.Href)})
	}
	return view, nil
}

func (q *Query) order() (name string, descending bool) {
	name, descending = strings.CutPrefix(q.keys.Text("sort"), "-")
	if bare, ok := strings.CutSuffix(name, " desc"); ok {
		return bare, true
	}
	return strings.TrimSuffix(name, " asc"), descending
}

func (q *Query) checkNames(found rows) (problems diag.List) {
	check := func(key, name string) {
		if _, ok := found.sample(name); ok || name == "" {
			return
		}
		var known []string
		for _, row := range found {
			known = append(known, row.Outcome.Names()...)
		}
		slices.Sort(known)
		problems = append(problems, diag.Key(key, "%s names %q, which none of the %s has as a value or parameter%s",
			key, name, units.Count(len(found), "gathered directive"), diag.SuggestOrList(name, slices.Compact(known))))
	}
	sortBy, _ := q.order()
	check("sort", sortBy)
	check("x", q.keys.Text("x"))
	check("y", q.keys.Text("y"))
	for _, name := range q.keys.Texts("columns") {
		check("columns", name)
	}
	if sample, _ := found.sample(q.keys.Text("y")); sample.Value != nil && !isNumber(sample.Value) {
		problems = append(problems, diag.Key("y", "y must be a number, but %s is text such as %s", sample.Name, param.Format(sample.Value)))
	}
	return problems
}

func isNumber(value any) bool {
	_, ok := units.Number(value)
	return ok
}

// sample gives the first value of that name that is not missing, and whether any row has the name.
func (r rows) sample(name string) (sample report.Value, known bool) {
	for _, row := range r {
		if value, ok := row.Outcome.Lookup(name); ok {
			if sample, known = value, true; value.Value != nil {
				break
			}
		}
	}
	return sample, known
}

func (c *Candidate) get(name string) any {
	value, _ := c.Outcome.Lookup(name)
	return value.Value
}

// sort puts missing values last in both directions.
func (r rows) sort(name string, descending bool) {
	values := make(map[*Candidate]any, len(r))
	for _, row := range r {
		values[row] = row.get(name)
	}
	slices.SortStableFunc(r, func(first, second *Candidate) int {
		a, b := values[first], values[second]
		switch {
		case a == nil && b == nil:
			return 0
		case a == nil:
			return 1
		case b == nil:
			return -1
		case descending:
			a, b = b, a
		}
		x, aIsNumber := units.Number(a)
		if y, bIsNumber := units.Number(b); aIsNumber && bIsNumber {
			return cmp.Compare(x, y)
		}
		return cmp.Compare(param.Format(a), param.Format(b))
	})
}

// differing chooses columns: the first parameters and values that tell the rows apart, then those asked for.
func (r rows) differing(asked []string) (columns []string) {
	for _, names := range [][]string{r[0].Outcome.Given.Keys(), r[0].Outcome.Values().Keys()} {
		limit := len(columns) + defaultColumns
		for _, name := range names {
			first := r[0].get(name)
			text := param.Format(first)
			differs := slices.ContainsFunc(r, func(row *Candidate) bool { return param.Format(row.get(name)) != text })
			if len(columns) < limit && !slices.Contains(columns, name) && (differs || len(r) == 1 && first != nil) {
				columns = append(columns, name)
			}
		}
	}
	for _, name := range asked {
		if name != "" && !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns
}

// measure gives the first of the names that is a numeric result rather than a parameter, or "".
func (r rows) measure(names []string) string {
	for _, name := range names {
		for _, row := range r {
			if value, _ := row.Outcome.Answer.Value(name); isNumber(value.Value) {
				return name
			}
		}
	}
	return ""
}
