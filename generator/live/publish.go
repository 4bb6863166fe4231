package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator/directive"
	"github.com/shardbook/shardbook/generator/figure"
)

const (
	// MaxPacked bounds the packed data of one directive, in bytes before compression.
	MaxPacked = 16 << 20
	// MaxRowsUnasked bounds the rows that are packed for controls which the author did not ask for.
	MaxRowsUnasked = 20_000
)

// A Payload says what a figure gives to readers beyond its result.
type Payload struct {
	Live    bool     // it needs the engine
	Data    string   // the path of its packed data, if it has any
	Columns []string // of that data
}

// A Publisher writes one directive's figure, with what the browser needs to compute it again.
type Publisher struct {
	directive *directive.Directive
	setup     setup
	public    []string // the packed data of the directives that it follows
	loaded    []loaded
}

type loaded struct {
	params param.Set
	data   engine.Dataset
}

// NewPublisher prepares for a directive. Earlier holds what the directives in scope published, by id.
func NewPublisher(d *directive.Directive, domID string, scope directive.Scope, earlier map[string]Payload) *Publisher {
	p := &Publisher{directive: d, setup: setup{DOMID: domID, Engine: d.Engine.Name}}
	for _, name := range d.Use {
		passed, _ := d.PassedBy(name, scope)
		p.setup.Used = p.setup.Used.With(param.Entry{Key: name, Value: passed})
		if passed.Get("data") != nil {
			p.setup.UploadFrom = ""
		}
		if source := earlier[name]; source.Live {
			p.setup.Follows, p.public = append(p.setup.Follows, name), append(p.public, source.Data)
			if scope.Earlier[name].Engine == d.Engine.Name && d.Engine.Uploads && d.Own.Get("data") == nil {
				p.setup.UploadFrom = name
			}
		}
	}
	return p
}

// CacheKey is what the figure depends on beyond the directive's keys, parameters and files.
func (p *Publisher) CacheKey() string {
	expected := "" // only a live figure holds it
	if d := p.directive; len(d.Controls) > 0 || d.Upload || p.setup.Follows != nil {
		expected = param.Format(d.Written.Get("expect"))
	}
	return fmt.Sprintf("%q %q %q %q %q", p.setup.Used.TOML(), p.setup.Follows, p.setup.UploadFrom, p.public, expected)
}

// Watch gives a loader that notes the datasets which the directive runs on, for Render to pack.
func (p *Publisher) Watch(load directive.Loader) directive.Loader {
	return func(params param.Set) (engine.Dataset, error) {
		data, err := load(params)
		isSame := func(earlier loaded) bool { return loadKey(earlier.params) == loadKey(params) }
		if err == nil && data != nil && !slices.ContainsFunc(p.loaded, isSame) {
			p.loaded = append(p.loaded, loaded{params, data})
		}
		return data, err
	}
}

// Render writes the figure of the directive, which ran on these parameters through Watch.
func (p *Publisher) Render(given param.Table, view *report.View, frame figure.Options) (drawn figure.Markup, published Payload, err error) {
	defer directive.Recover(&err)
	d, s := p.directive, p.setup
	s.Keys = d.Written.Without("freeze")
	controls := d.Controls
	if d.Freeze && !d.AskedLive { // its data is too large or too private to publish by default
		controls = nil
	}
	var parts []figure.Part
	if len(p.loaded) > 0 && (len(controls) > 0 || slices.ContainsFunc(p.public, func(path string) bool { return path != "" })) {
		part, columns, err := p.pack()
		var excess tooLarge
		switch isExcess := errors.As(err, &excess); {
		case err == nil && (len(controls) > 0 || slices.Contains(p.public, part.Path)):
			// Without controls of its own, a directive may use only data that is public already.
			parts, s.Data, published.Columns = append(parts, part), part.Path, columns
		case len(controls) == 0:
		case !isExcess:
			return drawn, published, err
		case d.AskedLive:
			return drawn, published, diag.Key("live", "live would publish %s; give it less data, or write live = false", excess)
		default:
			noted := *view
			noted.Notices = slices.Clip(noted.Notices)
			noted.Info("This analysis has no controls, because they would need %s.", excess)
			view = &noted
		}
	}
	if s.Waits = d.AwaitsUpload(given) || len(p.loaded) > 0 && s.Data == ""; s.Waits {
		controls = nil
	}
	published.Data = s.Data
	published.Live = len(controls) > 0 || d.Upload || s.Follows != nil
	if s.Waits && !d.Upload && s.UploadFrom == "" { // it can only say that it is out of date
		s = setup{DOMID: s.DOMID, Follows: s.Follows, Waits: true}
	}
	if published.Live {
		encoded, err := json.Marshal(s) // which escapes "<", and so cannot end the element
		if err != nil {
			return drawn, published, err
		}
		f := form{directive: d, domID: s.DOMID, controls: controls, values: given, answer: &view.Answer, exports: view.Exports}
		frame.Controls = f.html() + `<script type="application/json">` + string(encoded) + `</script>`
		view = f.withRowButtons(view)
	}
	drawn = figure.Render(view, frame)
	drawn.Parts = append(drawn.Parts, parts...)
	return drawn, published, nil
}

// tooLarge gives the size of some data and the limit that it is past.
type tooLarge string

func (t tooLarge) Error() string { return string(t) }

// pack makes one part of the datasets: each of them gzipped, by its loadKey.
func (p *Publisher) pack() (part figure.Part, columns []string, err error) {
	zipped, size := map[string][]byte{}, 0
	for _, each := range p.loaded {
		if counted, ok := each.data.(engine.Counted); ok && !p.directive.AskedLive && counted.Rows() > MaxRowsUnasked {
			return part, nil, tooLarge(fmt.Sprintf("%s of data, and the limit is %s without live = true",
				units.Count(counted.Rows(), "row"), units.Format(MaxRowsUnasked, "")))
		}
		packed, names, err := each.data.Pack(each.params)
		if err != nil {
			return part, nil, err
		}
		if size += len(packed); size > MaxPacked {
			return part, nil, tooLarge(fmt.Sprintf("%s of parsed data, and the limit is %s",
				units.Format(float64(size), units.Bytes), units.Format(MaxPacked, units.Bytes)))
		}
		for _, name := range names {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, err = writer.Write(packed)
		if err = errors.Join(err, writer.Close()); err != nil {
			return part, nil, err
		}
		zipped[loadKey(each.params)] = buffer.Bytes()
	}
	encoded, err := json.Marshal(zipped)
	return figure.NewPart(encoded), columns, err
}
