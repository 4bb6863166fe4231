package markdown

import (
	"bytes"
	"strconv"

	"github.com/yuin/goldmark/ast"
)

// annotations are MkDocs Material's: a comment such as # (1)! points to an item of the numbered list below the code.
type annotations struct {
	list   *ast.List
	id     string
	byLine map[int][]int
}

var (
	// A comment at the end of a line: its sign, any words, its marks and its closing sign.
	annotatedComment = lazily(`(?:^|\s+)(?:#+|//+|--|;|%|<!--|/\*)((?:\s[^#/]*?)??)((?:\s*\(\d{1,3}\)!?)+)\s*(?:-->|\*/)?\s*$`)
	anyMark          = lazily(`\(\d+\)`)
	annotationMark   = lazily(`\d+`)
)

// takeAnnotations gives a block's code without the marks of its annotations, which are nil if it has none.
// Marks after other words, as in "# step (1)", need an exclamation mark or the class annotate.
func (r *renderer) takeAnnotations(node ast.Node, annotated bool) (code []byte, notes *annotations) {
	typed := node.Lines().Value(r.source)
	list, isList := node.NextSibling().(*ast.List)
	if !isList || !list.IsOrdered() || node.Kind() != ast.KindFencedCodeBlock || !anyMark().Match(typed) {
		return typed, nil
	}
	byLine := map[int][]int{}
	for i, line := range bytes.Split(bytes.TrimSuffix(typed, []byte("\n")), []byte("\n")) {
		if at := annotatedComment().FindSubmatchIndex(line); at != nil {
			marks, hasWords := line[at[4]:at[5]], at[2] < at[3]
			numbers := numbersIn(marks, list.ChildCount())
			if numbers != nil && (!hasWords || annotated || bytes.HasSuffix(marks, []byte("!"))) {
				if byLine[i] = numbers; hasWords {
					line = append(line[:at[4]:at[4]], line[at[5]:]...)
				} else {
					line = line[:at[0]]
				}
			}
		}
		code = append(append(code, line...), '\n')
	}
	if len(byLine) == 0 {
		return typed, nil
	}
	return code, &annotations{list: list, id: r.ownID("notes") + ":", byLine: byLine}
}

// numbersIn gives nil unless each mark has its item.
func numbersIn(marks []byte, items int) (numbers []int) {
	for _, digits := range annotationMark().FindAll(marks, -1) {
		number, _ := strconv.Atoi(string(digits)) // there are at most three
		if number < 1 || number > items {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func (r *renderer) annotationMarks(notes *annotations, line int) {
	if notes == nil {
		return
	}
	for _, n := range notes.byLine[line] {
		number := strconv.Itoa(n)
		r.write(`<a class="annotation" href="#`, notes.id, number, `" data-number="`, number, `" aria-label="Note `, number, `"></a>`)
	}
}

func (r *renderer) annotationList(notes *annotations) {
	r.write(`<ol class="annotations">`, "\n")
	for item, number := notes.list.FirstChild(), 1; item != nil; item, number = item.NextSibling(), number+1 {
		r.wrap(`<li id="`+notes.id+strconv.Itoa(number)+`">`, item, "</li>\n")
	}
	r.write("</ol>\n")
}
