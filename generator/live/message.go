package live

import (
	"bytes"
	"encoding/json"
)

// A Request asks for a figure's result or, with no Setup, for inline values. The theme's live/messages.ts declares the
// same messages. In memory a message is a line of JSON and then its attachment, which is not escaped.
type Request struct {
	// Setup is the JSON that the figure holds. Like an outcome, it crosses the page as text,
	// since JavaScript would reorder its keys.
	Setup   string            `json:"setup"`
	Changes map[string]string `json:"changes,omitempty"` // by parameter; not to be trusted
	// Outcomes holds, by id, those that differ from the build's, among the directives that it follows or cites.
	Outcomes map[string]string `json:"outcomes,omitempty"`
	Upload   *Upload           `json:"upload,omitempty"`
	Cites    []Cite            `json:"cites,omitempty"`
	Export   string            `json:"export,omitempty"` // a file to attach in place of the body
	// Only, unless it is nil, names the blocks that the reader can see. The page asks for the whole body afterwards.
	Only []string `json:"only,omitzero"`
	// Attached says that the upload's files, or else the figure's packed data, come with the request.
	Attached bool `json:"attached,omitempty"`
}

// An Upload names the files that a reader gave to a figure. A later one has another Serial.
type Upload struct {
	Figure string `json:"figure"`
	Serial int    `json:"serial"`
	Files  []File `json:"files"`
}

// A File is one of an upload.
type File struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}

// A Cite is an inline value of the page.
type Cite struct {
	Text string `json:"text"`
	// Built is JSON that gives its values as they were built, by name, if it has several sources.
	Built string `json:"built,omitempty"`
}

// A Response has the figure's new body, or the export, attached unless it needs data or failed.
type Response struct {
	NeedsData bool `json:"needsData,omitempty"` // ask again, with the data attached
	// Problem says why there is no answer at all. Invalid means that Form shows the faults.
	Problem string `json:"problem,omitempty"`
	Invalid bool   `json:"invalid,omitempty"`

	Form string `json:"form"`
	// Changes are those of the request that were allowed and that make a difference.
	Changes   map[string]string `json:"changes,omitempty"`
	Cited     []string          `json:"cited,omitempty"`
	Broken    []string          `json:"broken,omitempty"` // the author's assumptions that no longer hold
	Outcome   string            `json:"outcome,omitempty"`
	Directive string            `json:"directive,omitempty"` // a fenced block of the scenario
}

// Handle answers a message that holds a Request with one that holds a Response. It keeps the message.
func (s *Session) Handle(message []byte) []byte {
	line, attached, _ := bytes.Cut(message, []byte("\n"))
	var request Request
	var response Response
	var attachment string
	err := json.Unmarshal(line, &request)
	if err == nil {
		response, attachment, err = s.answer(&request, attached)
	}
	if err != nil {
		response, attachment = Response{Problem: err.Error()}, ""
	}
	var reply bytes.Buffer
	encoder := json.NewEncoder(&reply)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(response) // it holds only text
	reply.WriteString(attachment)
	return reply.Bytes()
}
