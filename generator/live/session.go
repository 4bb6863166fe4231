package live

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
)

// MaxValueBytes bounds the text of one change, which may come from anyone's link.
const MaxValueBytes = 8 << 10

// A Session answers the requests of one page. All that it keeps it can ask for or work out
// again, so a new one can take over at any time.
type Session struct {
	published map[string]*store // by the path of the part
	uploads   map[string]*store // by figure
	lastGood  map[string]shown  // by figure
}

// shown is what a form needs of a result.
type shown struct {
	answer  report.Answer
	exports []string
	from    *store
}

// NewSession returns a session that holds no data.
func NewSession() *Session {
	return &Session{
		published: map[string]*store{"": {parsed: map[string]engine.Dataset{}}},
		uploads:   map[string]*store{}, lastGood: map[string]shown{},
	}
}

func (s *Session) answer(request *Request, attached []byte) (response Response, attachment string, err error) {
	defer directive.Recover(&err)
	var page setup
	if err := json.Unmarshal([]byte(request.Setup), &page); err != nil {
		return response, "", err
	}
	data, err := s.storeFor(request, &page, attached)
	if data == nil {
		return Response{NeedsData: true}, "", err
	}
	d, notices, err := prepare(request, &page, data)
	if err != nil {
		return response, "", err
	}
	f := form{directive: d, domID: page.DOMID, controls: d.Controls, uploaded: data.names}
	if request.Upload != nil && d.Upload && !d.AskedLive {
		f.controls = d.Offered()
	}
	unchanged := *d
	last := func() shown { return s.lastShown(&unchanged, page.DOMID, data) }
	var refused diag.List
	response.Changes, refused = f.change(request.Changes, last)

	outcome, computed, err := run(d, data, refused)
	if err != nil {
		good := last()
		f.answer, f.exports, f.problems = &good.answer, good.exports, diag.From(err)
		response.Invalid, response.Form = true, f.html()
		return response, "", nil
	}
	if request.Export != "" {
		if !slices.Contains(computed.ExportNames(), request.Export) {
			return response, "", fmt.Errorf("this scenario has no file %s", request.Export)
		}
		return response, string(computed.Export(request.Export)), nil
	}
	view, err := d.View(computed)
	if err != nil {
		return response, "", err
	}
	view.Notices = slices.Concat(notices, f.ignored(request.Changes), view.Notices)
	s.lastGood[page.DOMID] = shown{computed.Answer, view.Exports, data}
	f.answer, f.exports = &computed.Answer, view.Exports
	response.Form, response.Directive, response.Cited = f.html(), directiveText(d), cite(outcome, request.Cites)
	if d.ID != "" {
		encoded, err := json.Marshal(outcome)
		if err != nil {
			return response, "", err
		}
		response.Outcome = string(encoded)
	}
	return response, figure.Body(view, figure.Options{DOMID: page.DOMID}), nil
}

// storeFor gives the data that a request runs on, or nil if it has yet to be attached.
func (s *Session) storeFor(request *Request, page *setup, attached []byte) (data *store, err error) {
	switch upload := request.Upload; {
	case upload == nil && request.Attached:
		data, err = publishedStore(attached)
		s.published[page.Data] = data
	case upload == nil:
		data = s.published[page.Data]
	case request.Attached:
		data, err = uploadStore(upload, attached)
		s.uploads[upload.Figure] = data
	case s.uploads[upload.Figure] != nil && s.uploads[upload.Figure].serial == upload.Serial:
		data = s.uploads[upload.Figure]
	}
	return data, err
}

// prepare gives the directive as it stands before the reader's changes to its own fields.
func prepare(request *Request, page *setup, data *store) (d *directive.Directive, notices []report.Notice, err error) {
	changed := map[string]*directive.Outcome{}
	for _, id := range page.Follows {
		if outcome, ok := request.Outcomes[id]; ok {
			changed[id] = &directive.Outcome{}
			if err := json.Unmarshal([]byte(outcome), changed[id]); err != nil {
				return nil, nil, err
			}
		}
	}
	if d, err = page.directive(changed); err != nil || request.Upload == nil {
		return d, nil, err
	}
	notice, err := data.adopt(d, page.DOMID)
	if notice != "" {
		notices = append(notices, report.Notice{Level: report.LevelWarning, Text: notice})
	}
	return d, notices, err
}

// change applies to the form's directive those of the changes that it has controls for.
func (f *form) change(asked map[string]string, last func() shown) (kept map[string]string, refused diag.List) {
	d, kept := f.directive, map[string]string{}
	for _, name := range f.controls {
		text, ok := asked[name]
		if !ok {
			continue
		}
		if len(text) > MaxValueBytes {
			refused = append(refused, diag.Key(name, "%s is longer than %s, which is the limit", name, units.Format(MaxValueBytes, units.Bytes)))
			continue
		}
		spec := d.Engine.Params.Find(name)
		value := param.ParseValue(spec, text)
		if spec.Kind == param.TextList && spec.Auto == everyChoice && value != nil && isSame(spec, value, choicesOf(spec, last().answer.Hints[name])) {
			value, text = nil, ""
		}
		if !isSame(spec, value, d.Own.Get(name)) {
			kept[name], f.changed = text, append(f.changed, name)
			d.Own = d.Own.With(param.Entry{Key: name, Value: value})
		}
	}
	f.values = d.Own
	return kept, refused
}

// ignored warns of the other changes, since the figure is then not what the link's sender saw.
func (f *form) ignored(asked map[string]string) []report.Notice {
	var remarks report.Answer
	count := 0
	for name := range asked {
		if !slices.Contains(f.controls, name) {
			count++
		}
	}
	if count > 0 {
		remarks.Warn("Ignored %s in the link that readers cannot change here.", units.Count(count, "setting"))
	}
	return remarks.Notices
}

func run(d *directive.Directive, data *store, refused diag.List) (*directive.Outcome, *report.Report, error) {
	if refused != nil {
		return nil, nil, refused
	}
	return d.Run(directive.Scope{}, data.loader(d.Engine))
}

// lastShown gives the figure's last good result on this data or, failing that, the unchanged one.
func (s *Session) lastShown(unchanged *directive.Directive, domID string, data *store) shown {
	if s.lastGood[domID].from != data {
		good := shown{from: data}
		if _, computed, err := run(unchanged, data, nil); err == nil {
			good.answer, good.exports = computed.Answer, computed.ExportNames()
		}
		s.lastGood[domID] = good
	}
	return s.lastGood[domID]
}

func cite(outcome *directive.Outcome, cites []Cite) []string {
	cited := make([]string, len(cites))
	for i, wanted := range cites {
		decimals := units.Auto
		if wanted.Decimals != nil {
			decimals = *wanted.Decimals
		}
		var err error
		if cited[i], err = outcome.Cite(wanted.Name, decimals); err != nil { // such as a strategy that the reader turned off
			cited[i] = units.Missing
		}
	}
	return cited
}
