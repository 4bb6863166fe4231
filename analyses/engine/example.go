package engine

import (
	"bytes"
	"io"

	"github.com/shardbook/shardbook/analyses/param"
)

// An Example is a small directive that works. The tests draw each one in a browser, apply its change, and compare the
// browser's engine with the native one. Together, an engine's examples should show each of its charts.
type Example struct {
	// Directive is the body of the fence. It sets `id` only if Page cites it, and never `live`.
	Directive string
	// Files write the made-up data that it reads, by path from the page. Starter pages share
	// one folder, so a path means the same content in every example of every engine.
	Files map[string]func(io.Writer) error
	// Change is what a reader might do, by parameter, as text for the command line.
	// It must alter the result.
	Change map[string]string
	// Page makes the example the engine's page in the starter site. The first example has one.
	Page *StarterPage
}

// A StarterPage is the front matter and the Markdown around an example.
type StarterPage struct {
	Title, Description, Tag string
	Before, After           string
}

// Changed gives the example's change as the keys that an author would write for it.
func (x Example) Changed(e *Engine) (keys param.Table) {
	for i, spec := range e.Params {
		if text, ok := x.Change[spec.Name]; ok {
			keys = append(keys, param.Entry{Key: spec.Name, Value: param.ParseValue(&e.Params[i], text)})
		}
	}
	return keys
}

// Text is an entry of Example.Files with fixed content.
func Text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// ExampleFiles writes the files of the examples.
func ExampleFiles(examples ...Example) (Memory, error) {
	files := Memory{}
	for _, example := range examples {
		for name, write := range example.Files {
			var content bytes.Buffer
			if err := write(&content); err != nil {
				return nil, err
			}
			files[name] = content.Bytes()
		}
	}
	return files, nil
}
