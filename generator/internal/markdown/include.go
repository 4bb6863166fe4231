package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// A line such as --8<-- "launch.sh" is replaced by that file, as with PyMdown's snippets.
// This happens before parsing, so it works inside code blocks and directives too.

const (
	// MaxIncluded is how many bytes of files one page may include, counting each use.
	MaxIncluded     = 16 << 20
	maxIncludes     = 2000
	maxIncludeDepth = 20
)

// An Includer reads a file, with LF line ends. Its name is relative to the page, or to the site with a
// leading "/". BodyLine is the first line after any front matter. A missing file is an fs.ErrNotExist.
type Includer func(name string) (content []byte, bodyLine int, err error)

// A sourceLine is a line of a page, or of a file that it includes.
type sourceLine struct {
	text string // without its line break
	origin
}

// An origin tells where a line was written.
type origin struct {
	pageLine int    // for an included line, that of the include
	file     string // as the Includer takes it; empty for the page
	line     int
}

var (
	scissors    = []byte("-8<-")
	includeLine = lazily(`^([ \t]*)(;*)-+8<-+(?:[ \t]+(?:"(.+)"|'(.+)'))?[ \t]*$`)
	listedFile  = lazily(`^\s*(;.*|\S*[./]\S*)?\s*$`)
)

// An expansion is a page's text with its includes filled in.
type expansion struct {
	*Document
	text        []byte
	chain       []string // the includes that are being read
	count, size int
	fence       string // of the code block that the text ends in
	inComment   bool
}

// expandIncludes replaces the source.
func (d *Document) expandIncludes() {
	e := &expansion{Document: d, chain: []string{d.options.Source}}
	lines := splitLines(d.source, origin{})
	for i := range lines {
		lines[i].pageLine = d.options.FirstLine + i
	}
	e.expand(lines, "")
	d.source = e.text
}

func splitLines(content []byte, from origin) (lines []sourceLine) {
	for line := range strings.Lines(string(content)) {
		from.line++
		lines = append(lines, sourceLine{strings.TrimSuffix(line, "\n"), from})
	}
	return lines
}

func (e *expansion) expand(lines []sourceLine, indent string) {
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if !strings.Contains(line.text, string(scissors)) {
			e.add(indent, line)
			continue
		}
		parts, marker := includeLine().FindStringSubmatch(line.text), sectionMarker().FindStringSubmatch(line.text)
		switch {
		case parts != nil && parts[2] != "" || marker != nil && marker[1] != "":
			semicolon := strings.LastIndexByte(line.text[:strings.Index(line.text, string(scissors))], ';')
			line.text = line.text[:semicolon] + line.text[semicolon+1:]
			e.add(indent, line)
		case marker != nil:
		case parts == nil || e.inComment:
			e.add(indent, line)
		case parts[3]+parts[4] != "":
			e.include(strings.TrimSpace(parts[3]+parts[4]), indent+parts[1], line.origin)
		default:
			i += e.includeList(lines[i:], indent)
		}
	}
}

// includeList reads the files named between two lines of --8<--, and tells how many more lines that took.
// Anything else between them makes the first an ordinary line: mail uses it to mean "cut here".
func (e *expansion) includeList(lines []sourceLine, indent string) int {
	end := 1 + slices.IndexFunc(lines[1:], func(line sourceLine) bool { return !listedFile().MatchString(line.text) })
	if parts := includeLine().FindStringSubmatch(lines[end].text); end == 0 || parts == nil || parts[3]+parts[4] != "" {
		e.add(indent, lines[0])
		return 0
	}
	for _, line := range lines[1:end] {
		if name := strings.TrimSpace(line.text); name == "" {
			e.add("", line)
		} else {
			e.include(name, indent+line.text[:strings.Index(line.text, name)], line.origin)
		}
	}
	return end
}

// add writes a line, and follows roughly whether the text is now in code or in a comment.
func (e *expansion) add(indent string, line sourceLine) {
	e.text = append(append(append(e.text, indent...), line.text...), '\n')
	e.origins = append(e.origins, line.origin)
	marker, language := cutFence([]byte(line.text))
	start, end := strings.LastIndex(line.text, "<!--"), strings.LastIndex(line.text, "-->")
	switch {
	case e.fence != "":
		if language == "" && strings.HasPrefix(marker, e.fence) {
			e.fence = ""
		}
	case marker != "" && !e.inComment:
		e.fence = marker
	case start != end:
		e.inComment = start > end && strings.Count(line.text[:start], "`")%2 == 0
	}
}

func (e *expansion) include(written, indent string, at origin) {
	if written == "" || written[0] == ';' || e.count > maxIncludes {
		return
	}
	file, part := cutPart(written)
	if schemeOf(file) != "" && strings.Contains(file, "://") {
		e.report(at, diag.At("", 0, "%q is left out, since a build downloads nothing; save it in the site, and include that file", file).AsWarning())
		return
	}
	name, content, bodyLine, err := e.read(file, at.file)
	if err != nil {
		e.report(at, diag.Diagnostic{Message: fmt.Sprintf("cannot include %q: %v", file, err), Warning: errors.Is(err, fs.ErrNotExist)})
		return
	}
	lines := splitLines(content, origin{pageLine: at.pageLine, file: name})
	link := e.fromRoot(name) + part
	e.count, e.size = e.count+1, e.size+len(content)+len(lines)*len(indent)
	switch {
	case slices.Contains(e.chain, link):
		e.report(at, diag.At("", 0, "these files include each other in a cycle: %s; remove one of the includes", strings.Join(append(e.chain, link), " → ")))
		return
	case e.count > maxIncludes || e.size > MaxIncluded || len(e.chain) > maxIncludeDepth:
		e.report(at, diag.At("", 0, "a page may have %d includes, %d deep, of %d MB in all, and %q is past that; link to the file instead", maxIncludes, maxIncludeDepth, MaxIncluded>>20, file))
		e.count = maxIncludes + 1
		return
	}
	if part == "" && e.fence == "" { // a blank line ends the file's last paragraph
		lines = append(lines[min(len(lines), max(bodyLine, 1)-1):], sourceLine{origin: at})
	} else if lines, err = selectPart(lines, part); err != nil {
		e.report(at, diag.At("", 0, "cannot include %q: %v", written, err).AsWarning())
		return
	}
	if included := e.fromRoot(name); !slices.Contains(e.includes, included) {
		e.includes = append(e.includes, included)
	}
	e.chain = append(e.chain, link)
	e.expand(lines, indent)
	e.chain = e.chain[:len(e.chain)-1]
}

// read looks beside the file that has the include and then, as MkDocs does, at the top of the site.
func (e *expansion) read(written, from string) (name string, content []byte, bodyLine int, err error) {
	written = strings.ReplaceAll(written, `\`, "/")
	if name = written; !strings.HasPrefix(written, "/") {
		folder, isRooted := strings.CutPrefix(path.Dir(from), "/")
		if name = path.Join(folder, written); isRooted {
			name = "/" + name
		}
	}
	content, bodyLine, err = e.options.Include(name)
	if errors.Is(err, fs.ErrNotExist) && fs.ValidPath(path.Clean(written)) {
		if content, bodyLine, other := e.options.Include("/" + written); !errors.Is(other, fs.ErrNotExist) {
			return "/" + written, content, bodyLine, other
		}
	}
	return name, content, bodyLine, err
}

// fromRoot gives an included file's path from the site's root.
func (d *Document) fromRoot(name string) string {
	if rooted, ok := strings.CutPrefix(name, "/"); ok {
		return path.Clean(rooted)
	}
	return path.Join(path.Dir(d.options.Source), name)
}

// report gives a problem the place of an include.
func (e *expansion) report(at origin, problem diag.Diagnostic) {
	problem.Line, problem.Column, problem.Message = at.pageLine, 1, problem.Message+e.describe(at)
	e.problems = append(e.problems, problem)
}

// describe gives what a message about an included line ends with.
func (d *Document) describe(at origin) string {
	if at.file == "" {
		return ""
	}
	return fmt.Sprintf(" (in %s:%d)", d.fromRoot(at.file), at.line)
}

func hasIncludes(source []byte) bool { return bytes.Contains(source, scissors) }
