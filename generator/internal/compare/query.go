// Package compare is the directive that gathers analyses from a whole site into a table and a chart.
package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

// Name is the language of its fence.
const Name = "compare"

// Keys declares a compare block.
var Keys = param.Schema{
	{Name: "engine", Kind: param.TextList, Choices: analyses.Names(), Auto: "all", Help: "Includes only directives of these engines."},
	{Name: "tags", Kind: param.TextList, Help: "Includes only pages that have all these tags."},
	{Name: "under", Kind: param.Text, Auto: "the whole site", Help: `Includes only this folder. The path starts from the page, or from content/ if it begins with "/".`},
	{Name: "columns", Kind: param.TextList, Auto: "what differs between the rows", Help: "The parameters and values to list."},
	{Name: "sort", Kind: param.Text, Auto: "the order of the site", Help: `The column to sort by; a leading "-" puts the largest first.`},
	{Name: "x", Kind: param.Text, Help: "The column on the horizontal axis of a scatter chart. A text column gives categories."},
	{Name: "y", Kind: param.Text, Auto: "the sorted or first numeric value", Help: "The column that the chart measures. Without x, each row is a bar."},
	{Name: "show", Kind: param.TextList, Choices: []string{"chart", "table"}, Auto: "both", Help: "The blocks to show."},
	{Name: "id", Kind: param.Text, Help: "A name for links to it. A compare block cannot be cited or inherited from."},
	*directive.Keys.Find("title"),
}

// A Query is a parsed compare block.
type Query struct {
	ID, Title string
	keys      param.Set
}

// New reads a compare block's keys. Problems carry a Key.
func New(written param.Table) (*Query, diag.List) {
	for _, key := range []string{"tags", "columns"} { // as in front matter, one string may list several
		if text, ok := written.Get(key).(string); ok {
			written = written.With(param.Entry{Key: key, Value: param.ParseValue(Keys.Find(key), text)})
		}
	}
	keys, problems := Keys.Decode(Name, written)
	q := &Query{ID: keys.Text("id"), Title: keys.Text("title"), keys: keys}
	return q, append(problems, directive.CheckID(q.ID)...)
}

// A Candidate is a directive with an id, somewhere in the site.
type Candidate struct {
	ID, Title string
	PageTitle string
	Folder    string // from content/; "." at the top
	Tags      []string
	URL       string // from the site's root
	Outcome   *directive.Outcome
}

// folder resolves `under` from a page's folder. If that folder does not exist, it tries from the top of content/.
func (q *Query) folder(from string, exists func(folder string) bool) (string, diag.List) {
	written := q.keys.Text("under")
	top := path.Clean(strings.TrimLeft(written, "/"))
	tries := []string{path.Join(from, written), top, path.Clean(strings.TrimLeft(strings.TrimPrefix(top+"/", "content/"), "/"))}
	if written == "" || written[0] == '/' {
		tries = tries[1:]
	}
	if i := slices.IndexFunc(tries, exists); i >= 0 {
		return tries[i], nil
	}
	return "", diag.List{diag.Key("under", "under names %q, which is not a folder of pages in content/", written)}
}

func (q *Query) matches(c *Candidate, folder string) bool {
	engines := q.keys.Texts("engine")
	lacks := func(tag string) bool {
		return !slices.ContainsFunc(c.Tags, func(has string) bool { return strings.EqualFold(has, tag) })
	}
	return (engines == nil || slices.Contains(engines, c.Outcome.Engine)) && !slices.ContainsFunc(q.keys.Texts("tags"), lacks) &&
		(folder == "." || c.Folder == folder || strings.HasPrefix(c.Folder, folder+"/"))
}
