package mkdocs

import (
	"regexp"
	"strings"
)

var (
	globPiece   = regexp.MustCompile(`\*\*/|\*\*$|[@?*+]\([^()]*\)|\[[^\]]+\]|\\.|(?s:.)`)
	matchesNone = regexp.MustCompile(`$.`)
)

// globSyntax writes a glob as a regular expression: *, ?, ** for any depth, [a-z] and @(a|b).
func globSyntax(glob string) string {
	return globPiece.ReplaceAllStringFunc(glob, func(piece string) string {
		switch last := len(piece) - 1; {
		case piece == "**/":
			return `(?:.*/)?`
		case piece == "**":
			return `.*`
		case piece == "*":
			return `[^/]*`
		case piece == "?":
			return `[^/]`
		case last == 0:
			return regexp.QuoteMeta(piece)
		case piece[0] == '\\':
			return regexp.QuoteMeta(piece[1:])
		case piece[0] == '[':
			return strings.Replace(piece, "[!", "[^", 1)
		case piece[1] == '(':
			return "(?:" + strings.ReplaceAll(globSyntax(piece[2:last]), `\|`, "|") + ")" + strings.TrimPrefix(piece[:1], "@")
		}
		return piece
	})
}

// compile gives an expression that matches nothing in place of a malformed one.
func compile(expression string) *regexp.Regexp {
	if compiled, err := regexp.Compile(expression); err == nil {
		return compiled
	}
	return matchesNone
}

// A pathSpec is a list of patterns as .gitignore has them, where the last one that matches decides.
type pathSpec []pathRule

type pathRule struct {
	pattern *regexp.Regexp
	negated bool
}

func parsePathSpec(lines ...string) (spec pathSpec) {
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		line, _, _ = strings.Cut(line, " #")
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		line, onlyFolders := strings.CutSuffix(line, "/")
		start, end := "^", "(/|$)"
		if !strings.Contains(line, "/") {
			start = "(^|/)"
		}
		if onlyFolders {
			end = "/"
		}
		spec = append(spec, pathRule{compile(start + globSyntax(strings.TrimPrefix(line, "/")) + end), negated})
	}
	return spec
}

func (s pathSpec) matches(name string) (matched bool) {
	for _, rule := range s {
		if rule.pattern.MatchString(name) {
			matched = !rule.negated
		}
	}
	return matched
}
