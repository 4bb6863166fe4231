package live

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
)

// MaxValueBytes bounds the text of one change, which may come from anyone's link.
const MaxValueBytes = 8 << 10

// A Session answers the requests of one page. It can request or recompute everything that it keeps, so a new Session
// can replace it at any time.
type Session struct {
	// Progress, if set, is called with the progress of a long computation.
	Progress param.Progress

	published map[string]*store // by the path of the part
	uploads   map[string]*store // by figure
	lastGood  map[string]shown  // by figure
	// halfShown is the last scenario, if only some of its blocks were asked for.
	halfShown *scenario
	halfAsked Request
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
		published: map[string]*store{"": {}},
		uploads:   map[string]*store{}, lastGood: map[string]shown{},
	}
}

func (s *Session) answer(request *Request, attached []byte) (response Response, attachment string, err error) {
	defer directive.Recover(&err)
	changed := map[string]*directive.Outcome{}
	for id, outcome := range request.Outcomes {
		changed[id] = &directive.Outcome{}
		if err := json.Unmarshal([]byte(outcome), changed[id]); err != nil {
			return response, "", err
		}
	}
	if request.Setup != "" {
		return s.answerFigure(request, attached, changed)
	}
	response.Cited = make([]string, len(request.Cites))
	for i := 0; i < len(request.Cites) && err == nil; i++ {
		response.Cited[i], err = request.Cites[i].text(changed)
	}
	return response, "", err
}

func (s *Session) answerFigure(request *Request, attached []byte, changed map[string]*directive.Outcome) (response Response, attachment string, err error) {
	var page setup
	if err := json.Unmarshal([]byte(request.Setup), &page); err != nil {
		return response, "", err
	}
	data, err := s.storeFor(request, &page, attached)
	if data == nil {
		return Response{NeedsData: true}, "", err
	}
	d, err := page.directive(changed)
	if err != nil {
		return response, "", err
	}
	d.Progress = s.Progress
	b := &basis{directive: *d, setup: &page, data: data}
	b.last = func() shown { return s.lastShown(b) }
	now := s.compute(b, *request)
	f := form{
		directive: &now.Directive, domID: page.DOMID, controls: now.controls, wanted: now.wanted, values: now.Own,
		changed: now.changes, problems: now.problems, uploaded: data.names,
	}
	response.Changes = now.changes
	if now.problems == nil {
		return s.show(now, &f, request)
	}
	if data.names != nil && now.wanted == nil {
		return response, "", fmt.Errorf("%s could not be analysed.\n%w", now.filesAtFault(), now.problems)
	}
	good := b.last()
	f.answer, f.exports = &good.answer, good.exports
	response.Invalid, response.Form = true, f.html()
	return response, "", nil
}

// compute runs a scenario, unless the request asks for the remaining blocks of the last one.
func (s *Session) compute(b *basis, request Request) *scenario {
	now, isHalf := s.halfShown, request.Only != nil
	request.Only, request.Attached = nil, false
	if s.halfShown = nil; now == nil || now.data != b.data || !reflect.DeepEqual(request, s.halfAsked) {
		now = b.compute(request.Changes)
	}
	if isHalf {
		s.halfShown, s.halfAsked = now, request
	}
	return now
}

// show answers with a scenario that ran: with its figure or, if one is named, with an export.
func (s *Session) show(now *scenario, f *form, request *Request) (response Response, attachment string, err error) {
	if export := request.Export; export != "" {
		if !slices.Contains(now.report.ExportNames(), export) {
			return response, "", fmt.Errorf("this scenario has no file %s", export)
		}
		return response, string(now.report.Export(export)), nil
	}
	wanted := now.report
	if request.Only != nil {
		wanted = wanted.Only(request.Only)
	}
	view, err := now.View(wanted)
	if err != nil {
		return response, "", err
	}
	view.Notices = slices.Concat(now.remarks.Notices, view.Notices)
	s.lastGood[f.domID] = shown{now.report.Answer, view.Exports, now.data}
	f.answer, f.exports = &now.report.Answer, view.Exports
	response = Response{Form: f.html(), Changes: now.changes, Directive: directiveText(&now.Directive)}
	if f.uploaded == nil { // the author's expectations do not apply to a reader's file
		response.Broken = now.BrokenAssumptions(now.outcome)
	}
	encoded, err := json.Marshal(now.outcome)
	response.Outcome = string(encoded)
	return response, figure.Body(f.withRowButtons(view), figure.Options{DOMID: f.domID}), err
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

// lastShown gives the figure's last good result on this data or, failing that, the unchanged one.
func (s *Session) lastShown(b *basis) shown {
	if s.lastGood[b.setup.DOMID].from != b.data {
		good := shown{from: b.data}
		if unchanged := b.compute(nil); unchanged.problems == nil {
			good.answer, good.exports = unchanged.report.Answer, unchanged.report.ExportNames()
		}
		s.lastGood[b.setup.DOMID] = good
	}
	return s.lastGood[b.setup.DOMID]
}
