package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/citation"
	"github.com/shardbook/shardbook/generator/internal/compare"
	"github.com/shardbook/shardbook/generator/internal/markdown"
)

// A Finder gives the page that a link's destination leads to, or says why there is none.
type Finder func(destination string) (*Page, error)

// errReported stands for an error that is reported elsewhere.
var errReported = errors.New("reported elsewhere")

// A citer supplies a page's inline values.
type citer struct {
	analyses []*analysis.Analysis
	find     Finder // nil until the whole site is known
	// needsSite says that some value is another page's.
	needsSite bool
	problems  diag.List
}

func (c *citer) resolve(ref markdown.Reference) (markdown.Value, bool) {
	blame := func(warning bool, format string, args ...any) {
		c.problems = append(c.problems, diag.Diagnostic{Line: ref.Line, Column: ref.Column, Warning: warning, Message: fmt.Sprintf(format, args...)})
	}
	text := c.withMinusSigns(ref.Text)
	names := citation.Mentions(text)
	if !slices.ContainsFunc(names, func(name citation.Name) bool { return name.Page != "" || analysis.Find(c.analyses, name.ID) != nil }) {
		for _, name := range names {
			if near := diag.Suggest(name.ID, idsOf(c.analyses)); near != "" {
				blame(true, "no directive on this page has the id %q, so {{ %s }} stays as typed%s", name.ID, ref.Text, near)
			}
		}
		return markdown.Value{}, false
	}
	value, err := c.compute(text, names)
	if err == nil {
		return value, true
	}
	if _, isName := errors.AsType[nameError](err); isName {
		blame(false, "%v", err)
	} else if !errors.Is(err, errReported) {
		blame(false, "cannot compute {{ %s }}: %v", ref.Text, err)
	}
	return markdown.Value{Text: units.Missing}, true
}

// withMinusSigns puts spaces around each hyphen that can only mean a subtraction, as in 1-a.mfu
// or a.dp-1. Ids and the names of values may have hyphens too.
func (c *citer) withMinusSigns(text string) string {
	for strings.Contains(text, "-") {
		before := text
		for _, name := range citation.Mentions(text) {
			written := name.String()
			if at := c.minusIn(name); at > 0 {
				text = strings.Replace(text, written, written[:at]+" - "+written[at+1:], 1)
			}
		}
		if text == before {
			break
		}
	}
	return text
}

// minusIn gives the place of such a hyphen in a name of this page, or 0.
func (c *citer) minusIn(name citation.Name) int {
	cited := analysis.Find(c.analyses, name.ID)
	if number, id, _ := strings.Cut(name.ID, "-"); cited == nil && strings.Trim(number, "0123456789") == "" && analysis.Find(c.analyses, id) != nil && name.Page == "" {
		return len(number)
	}
	if cited == nil || cited.Outcome == nil || name.Page != "" {
		return 0
	}
	for end := len(name.Value); end > 0; end = strings.LastIndexByte(name.Value[:end], '-') {
		if _, exists := cited.Outcome.Lookup(name.Value[:end]); exists && end == len(name.Value) {
			break
		} else if exists {
			return len(name.ID) + len(".") + end
		}
	}
	return 0
}

// within returns a resolver for inline values in front matter. It finds their line numbers in that text.
func (c *citer) within(head string) markdown.Resolver {
	return func(ref markdown.Reference) (markdown.Value, bool) {
		ref.Line = 1 + strings.Count(head[:max(0, strings.Index(head, ref.Text))], "\n")
		return c.resolve(ref)
	}
}

// titles fills in the inline values in the titles of the page's directives.
func (c *citer) titles(body *markdown.Body) (titles []string) {
	for _, a := range c.analyses {
		written, _ := a.Written.Find("title")
		titles = append(titles, body.Cite(a.Frame.Title, ".sb-title", func(ref markdown.Reference) (markdown.Value, bool) {
			ref.Line = written.Line
			return c.resolve(ref)
		}))
	}
	return titles
}

func (c *citer) compute(text string, names []citation.Name) (value markdown.Value, err error) {
	parsed, err := citation.Parse(text)
	if err != nil {
		return value, err
	}
	built := map[string]report.Value{}
	value.Text, err = parsed.Text(func(name citation.Name) (report.Value, error) {
		found, err := c.lookup(name)
		built[name.String()] = report.Value{Value: found.Value, Unit: found.Unit}
		return found, err
	})
	value.Attributes = parsed.Attributes()
	if strings.Count(value.Text, " ") > 1 { // more than a number and its unit, so it wraps like the text around it
		value.Attributes = append(value.Attributes, [2]string{"data-phrase", ""})
	}
	var follows []string
	for _, name := range names {
		if cited := analysis.Find(c.analyses, name.ID); name.Page == "" && cited != nil && cited.Live && !slices.Contains(follows, name.ID) {
			follows = append(follows, name.ID)
		}
	}
	if err != nil || follows == nil {
		return value, err
	}
	value.Attributes = append(value.Attributes, [2]string{"data-cite", text}, [2]string{"data-follows", strings.Join(follows, " ")})
	// The browser learns a directive's values only when it computes that directive again.
	if slices.ContainsFunc(names, func(name citation.Name) bool { return name.Page != "" || name.ID != follows[0] }) {
		encoded, err := json.Marshal(built)
		value.Attributes = append(value.Attributes, [2]string{"data-built", string(encoded)})
		return value, err
	}
	return value, nil
}

// A nameError needs no more context than its place.
type nameError struct{ error }

func (c *citer) lookup(name citation.Name) (report.Value, error) {
	fail := func(format string, args ...any) (report.Value, error) {
		return report.Value{}, nameError{fmt.Errorf(format, args...)}
	}
	analyses, where := c.analyses, "this page"
	if name.Page != "" {
		if c.needsSite = true; c.find == nil {
			return report.Value{}, errReported
		}
		other, err := c.find(name.Page)
		if err != nil {
			return fail("cannot cite %s: %v", name, err)
		}
		analyses, where = other.Analyses, name.Page
	}
	switch cited := analysis.Find(analyses, name.ID); {
	case cited == nil:
		return fail("no directive on %s has the id %q%s", where, name.ID, diag.SuggestOrList(name.ID, idsOf(analyses)))
	case cited.Frame.Engine == compare.Name:
		return fail("%s is a compare block, which has no values to cite", name.ID)
	case cited.Outcome == nil && name.Page != "":
		return fail("cannot cite %s, because that directive has an error", name)
	case cited.Outcome == nil:
		return report.Value{}, errReported
	default:
		if value, ok := cited.Outcome.Lookup(name.Value); ok {
			return value, nil
		}
		advice := diag.SuggestOrList(name.Value, cited.Outcome.Names())
		if before, _, hasHyphen := strings.Cut(name.Value, "-"); hasHyphen && slices.Contains(cited.Outcome.Names(), before) {
			advice = "; to subtract, put spaces around the minus sign"
		}
		return fail("%s has no value or parameter %q%s", name.ID, name.Value, advice)
	}
}

func idsOf(analyses []*analysis.Analysis) (ids []string) {
	for _, a := range analyses {
		if a.Frame.ID != "" {
			ids = append(ids, a.Frame.ID)
		}
	}
	return ids
}
