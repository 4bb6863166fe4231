package browser_test

import (
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

// The other tests are in Chromium. These are the steps in which browsers differ most.
func TestTheMainJourneysInFirefox(t *testing.T) {
	tiny := readFile(t, "../../../testdata/network/tiny.csv")
	site := browser.Build(t, map[string]string{
		"content/one.csv":  "start_ns,latency_us,bytes,src,dst\n0,5,100,a,b\n",
		"content/other.md": "# Bubbles\n\nA pipeline idles.",
		"content/deep/page.md": fence("topology", "id = 't'\ntp = 2") + fence("network", "id = 'n'\ndata = '../one.csv'\nupload = true\nshow = 'headline'") +
			"Replicas {{ t.dp }}, transfers {{ n.transfers }}, $x^2$.",
	})
	firefox := browser.StartFirefox(t)
	shows := func(values string) {
		t.Helper()
		firefox.Wait(`$$("p .sb-value").map(e => e.textContent).join() === %s`, values)
	}
	for _, root := range []string{site.Served(t), site.OnDisk()} {
		t.Log("at", root)
		firefox.Visit(root + livePage)
		firefox.WaitForChart()
		firefox.Wait(`$(".katex")`)
		shows("32,1")

		firefox.Do(`(input => (input.focus(), input.select()))($(%s))`, field("t", "tp"))
		firefox.Type("8")
		shows("8,1")
		firefox.WaitForChart()

		firefox.Do(`navigator.clipboard.writeText("nothing yet")`)
		firefox.Do(`$$(%s).find(button => button.textContent === "Copy as directive").focus()`, of("t", "button"))
		firefox.Type(" ")
		firefox.Wait(`(await navigator.clipboard.readText()).includes("tp = 8")`)

		firefox.Do(`(dataTransfer => {
			dataTransfer.items.add(new File([%s], "tiny.csv"));
			$(".sb-drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
		})(new DataTransfer())`, tiny)
		shows("8,5")

		firefox.Do(`document.activeElement.blur()`)
		firefox.Type("/")
		firefox.Wait(`document.activeElement.matches("dialog input")`)
		firefox.Type("idles")
		firefox.Wait(`$$("dialog a").some(link => link.href.startsWith(%s))`, root+"other.html")
	}
}
