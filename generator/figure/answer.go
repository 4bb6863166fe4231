package figure

import (
	"slices"

	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	longFigure   = 14 // letters; a longer leading value gets a smaller font
	shownNotices = 4  // more than this and the rest are folded
	mostNotices  = 200
)

func (w *writer) headline(figures []report.Figure) {
	if len(figures) == 0 {
		return
	}
	w.raw(`<dl class="sb-headline">`)
	for _, figure := range figures {
		w.open("div", "class", when(figure.Alert, "sb-alert"))
		w.raw("<dt>")
		w.text(figure.Label)
		w.raw("</dt>")
		w.leadingValue(figure)
		w.element("dd", "sb-detail", figure.Detail)
		w.raw("</div>")
	}
	w.raw("</dl>")
}

// leadingValue sets the unit smaller than the number.
func (w *writer) leadingValue(figure report.Figure) {
	text, suffix := units.Any(figure.Value, figure.Unit, units.Auto), ""
	if number, ok := units.Number(figure.Value); ok {
		whole := text
		text, _ = units.Split(number, figure.Unit, units.Auto)
		suffix = whole[len(text):]
	}
	w.open("dd", "class", "sb-lead"+when(len([]rune(text)) > longFigure, " sb-long"))
	w.text(clip(text))
	w.element("small", "", suffix)
	w.raw("</dd>")
}

// notices puts warnings first, so that folding the rest of a long list hides what matters least.
func (w *writer) notices(notices []report.Notice) {
	isWarning := func(notice report.Notice) bool { return notice.Level == report.LevelWarning }
	others := slices.DeleteFunc(slices.Clone(notices), isWarning)
	warnings := slices.DeleteFunc(slices.Clone(notices), func(notice report.Notice) bool { return !isWarning(notice) })
	notices = append(warnings, others...)

	if len(notices) <= shownNotices+1 {
		w.noticeList(notices)
		return
	}
	w.noticeList(notices[:shownNotices])
	w.raw(`<details class="sb-more-notices" data-key="notices">`)
	w.element("summary", "", units.Count(len(notices)-shownNotices, "more notice"))
	if rest := notices[shownNotices:]; len(notices) > mostNotices && !w.Inline {
		w.later(func() { w.noticeList(rest) })
	} else {
		w.noticeList(rest)
	}
	w.raw("</details>")
}

func (w *writer) noticeList(notices []report.Notice) {
	if len(notices) == 0 {
		return
	}
	w.raw(`<ul class="sb-notices">`)
	for _, notice := range notices {
		if notice.Level == report.LevelWarning {
			w.raw(`<li class="sb-warning"><b>Warning</b> `)
		} else {
			w.raw(`<li><b>Note</b> `)
		}
		w.element("span", "", notice.Text)
		w.raw("</li>")
	}
	w.raw("</ul>")
}
