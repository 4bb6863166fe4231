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

// loadLayouts parses the layouts and checks their markup.
func loadLayouts(files sources) (*template.Template, diag.List) {
	layouts, problems := parseLayouts(files)
	if len(problems) > 0 {
		return nil, problems
	}
	fault := markupFault(layouts, topLayout)
	if fault == nil {
		return layouts, nil
	}
	// A tag left open is noticed only in whichever layout comes next, so each is tried alone.
	for _, name := range files.matching(layoutPattern) {
		fresh, _ := parseLayouts(files)
		alone := markupFault(fresh, path.Base(name))
		if alone != nil && alone.ErrorCode == template.ErrEndContext && !strings.HasPrefix(files[name].shown, builtInFolder) {
			return nil, diag.List{diag.At(files[name].shown, 0, "the layout ends inside a tag, comment, script or style; close it")}
		}
	}
	return nil, diag.List{files.layoutProblem(fault)}
}

// parseLayouts makes a template of each layout file, named as the file is.
func parseLayouts(files sources) (*template.Template, diag.List) {
	var problems diag.List
	layouts := template.New("")
	for _, name := range files.matching(layoutPattern) {
		text := strings.TrimSuffix(string(textfile.Decode(files[name].content)), "\n")
		if _, err := layouts.New(path.Base(name)).Parse(text); err != nil {
			problems = append(problems, files.layoutProblem(err))
		}
	}
	return layouts, problems
}

// markupFault runs a layout, since only then does html/template check its markup and the names it
// includes. Other errors depend on the page, which here is empty, and are left to Render.
func markupFault(layouts *template.Template, name string) *template.Error {
	var fault *template.Error
	errors.As(layouts.ExecuteTemplate(io.Discard, name, &view{Page: &Page{Site: &Site{}}}), &fault)
	return fault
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
	templatePlace = regexp.MustCompile(`(?s)^(?:html/)?template: ?([^:]+):(?:(\d+):)?(?:\d+:)? (?:executing "[^"]*" )?(.*)`)
	unknownField  = regexp.MustCompile(`can't evaluate field (\w+) in type \S+`)
	parserState   = regexp.MustCompile(`: \{state.*`)
)

func (s sources) layoutProblem(err error) diag.Diagnostic {
	match := templatePlace.FindStringSubmatch(err.Error())
	if match == nil {
		return diag.Diagnostic{Message: err.Error()}
	}
	line, _ := strconv.Atoi(match[2])
	file := cmp.Or(s[layoutFolder+match[1]].shown, match[1])
	message := unknownField.ReplaceAllString(match[3], `there is no field "$1" here`)
	return diag.At(file, line, "%s", parserState.ReplaceAllString(message, "; look for an unclosed tag or quote"))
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
