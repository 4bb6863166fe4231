package search

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The browser loads one text file for each result that it shows. These sizes, in bytes, balance the download of a
// query against the number of files.
const (
	maxTextFile = 20 << 10
	maxDocument = 16 << 10
	maxLabel    = 1 << 10 // a title, a heading, or all the tags
)

// A document is a page, or one part of a long page.
type document struct {
	URL      string    `json:"url"`
	Title    string    `json:"title"`
	Folder   string    `json:"folder,omitempty"`
	Tags     string    `json:"tags,omitempty"`
	Passages []passage `json:"passages,omitempty"`
}

// A passage is a section, or one part of a long section.
type passage struct {
	ID      string `json:"id,omitempty"`
	Heading string `json:"heading,omitempty"`
	Text    string `json:"text,omitempty"`
	IsTerms bool   `json:"isTerms,omitempty"`
	Defines string `json:"defines,omitempty"` // a name, with which Text starts
}

const listSeparator = " · "

// divide gives a page as documents of about maxDocument at most.
func divide(page *Page) []document {
	blank := document{URL: page.URL, Title: label(page.Title), Folder: label(page.Folder), Tags: label(strings.Join(page.Tags, listSeparator))}
	documents, size := []document{blank}, 0
	add := func(p passage, text string) {
		for more := true; more; more = text != "" {
			p.Text, text = cut(text, maxDocument)
			weight := len(p.ID) + len(p.Heading) + len(p.Text) + len(p.Defines) + len(`{"id":"","heading":"","text":"","isTerms":true},`)
			if size > 0 && size+weight > maxDocument {
				documents, size = append(documents, blank), 0
			}
			last := &documents[len(documents)-1]
			last.Passages, size = append(last.Passages, p), size+weight
		}
	}
	for _, section := range page.Sections {
		add(passage{ID: section.Heading.ID, Heading: label(section.Heading.Text)}, norm.NFC.String(section.Text))
	}
	for _, a := range page.Analyses {
		add(passage{ID: a.ID, Heading: label(a.Title), IsTerms: true}, norm.NFC.String(strings.Join(a.Terms, listSeparator)))
	}
	for _, d := range page.Definitions {
		add(passage{ID: d.Heading.ID, Heading: label(d.Heading.Text), Defines: label(d.Name)}, norm.NFC.String(d.Text))
	}
	return documents
}

func label(text string) string {
	head, _ := cut(norm.NFC.String(text), maxLabel)
	return head
}

// cut takes at most limit bytes off the front of text, ending between words if it can.
func cut(text string, limit int) (head, rest string) {
	if len(text) <= limit {
		return text, ""
	}
	if end := strings.LastIndexAny(text[:limit], " 。，、"); end > limit/2 {
		return text[:end], text[end:]
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:]
}

// addText packs the documents into text files, in order, and lists those in the entry.
func (e *entry) addText(documents []document) []File {
	var files []File
	var list []byte
	count := 0
	flush := func() {
		name, file := listFile(list)
		files = append(files, file)
		e.TextFiles, e.TextCounts = append(e.TextFiles, name), append(e.TextCounts, count)
		list, count = list[:0], 0
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	for i := range documents {
		encoded.Reset()
		_ = encoder.Encode(&documents[i]) // strings and booleans always encode
		data := bytes.TrimSuffix(encoded.Bytes(), []byte("\n"))
		if count > 0 && len(list)+len(data) > maxTextFile {
			flush()
		}
		list = append(append(list, ','), data...)
		count++
	}
	if count > 0 {
		flush()
	}
	return files
}
