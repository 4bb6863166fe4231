package theme

import (
	"bytes"
	"cmp"
	"errors"
	"html/template"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	texttemplate "text/template"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
)

const (
	layoutFolder  = "layouts/"
	layoutPattern = layoutFolder + "*.html"
	topLayout     = "page.html"
)

// parseLayouts makes a template of each layout file, named as the file is.
func parseLayouts(files sources) (*template.Template, diag.List) {
	var problems diag.List
	layouts := template.New("")
	for _, name := range files.matching(layoutPattern) {
		text := string(textfile.Decode(files[name].content))
		if _, err := layouts.New(path.Base(name)).Parse(strings.TrimSuffix(text, "\n")); err != nil {
			problems = append(problems, files.layoutProblem(err))
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	// html/template checks the markup and the templates' names only when first run. Other errors
	// of this trial depend on the page, which here is empty.
	err := layouts.ExecuteTemplate(io.Discard, topLayout, &view{Page: &Page{Site: &Site{}}})
	if markupError := (*template.Error)(nil); errors.As(err, &markupError) {
		return nil, diag.List{files.layoutProblem(err)}
	}
	return layouts, nil
}

func (t *Theme) execute(w io.Writer, v *view) error {
	err := t.layouts.ExecuteTemplate(w, topLayout, v)
	if errors.As(err, &texttemplate.ExecError{}) {
		return t.sources.layoutProblem(err)
	}
	return err
}

// The template packages give a place only in their messages, as in "template: a.html:3:14: text".
var (
	templatePlace = regexp.MustCompile(`(?s)^(?:html/)?template: ?([^:]+):(?:(\d+):)?(?:(\d+):)? (?:executing "[^"]*" )?(.*)`)
	unknownField  = regexp.MustCompile(`can't evaluate field (\w+) in type \S+`)
)

func (s sources) layoutProblem(err error) diag.Diagnostic {
	match := templatePlace.FindStringSubmatch(err.Error())
	if match == nil {
		return diag.Diagnostic{Message: err.Error()}
	}
	line, _ := strconv.Atoi(match[2])
	file := cmp.Or(s[layoutFolder+match[1]].shown, match[1])
	return diag.At(file, line, "%s", unknownField.ReplaceAllString(match[4], `there is no field "$1" here`))
}

// unusedLayouts warns of files that replace nothing and that nothing includes: their names are likely mistyped.
func unusedLayouts(builtIn, own sources) diag.List {
	var known []string
	for _, name := range builtIn.matching(layoutPattern) {
		known = append(known, path.Base(name))
	}
	var problems diag.List
	layouts := own.matching(layoutPattern)
	for _, name := range layouts {
		file := path.Base(name)
		includes := func(other string) bool { return bytes.Contains(own[other].content, []byte(strconv.Quote(file))) }
		if slices.Contains(known, file) || slices.ContainsFunc(layouts, includes) || bytes.Contains(own[name].content, []byte("define ")) {
			continue
		}
		problems = append(problems, diag.At(own[name].shown, 0,
			"this layout replaces no built-in one and no other includes it%s", diag.SuggestOrList(file, known)).AsWarning())
	}
	return problems
}
