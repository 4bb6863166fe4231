package browser

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

// preferences keep Firefox off the network, and let a test read the clipboard.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("dom.events.testing.asyncClipboard", true);
`

// A Firefox is one tab of a browser of its own, driven through WebDriver BiDi. It has only what the
// main journeys need. Its methods end the test when they fail, and so does an error that a page logs.
type Firefox struct {
	t      testing.TB
	socket *websocket.Conn
	tab    string
	lastID int
}

type object = map[string]any

// StartFirefox runs Firefox until the test ends.
func StartFirefox(t testing.TB) *Firefox {
	t.Helper()
	address := launchFirefox(t)
	const origin = "http://127.0.0.1" // the library always sends one
	socket, err := websocket.Dial(address+"/session", "", origin)
	if err != nil {
		t.Fatalf("connecting to Firefox: %v", err)
	}
	f := &Firefox{t: t, socket: socket}
	t.Cleanup(func() {
		_ = websocket.JSON.Send(socket, object{"id": 0, "method": "browser.close", "params": object{}}) // or else it is killed
		_, _ = io.Copy(io.Discard, socket)                                                              // until it hangs up
		_ = socket.Close()
	})
	f.call("session.new", object{"capabilities": object{}}, nil)
	f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	var created struct{ Context string }
	f.call("browsingContext.create", object{"type": "tab"}, &created)
	f.tab = created.Context
	return f
}

func launchFirefox(t testing.TB) (address string) {
	t.Helper()
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		if program, err = exec.LookPath("firefox"); err != nil {
			Missing(t, "there is no firefox on PATH")
		}
	}
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o644); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--window-size", "1440,900",
		"--remote-debugging-port", "0", "--remote-allow-origins", "http://127.0.0.1")
	command.Env = append(os.Environ(), "HOME="+profile)
	printed, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	kill := time.AfterFunc(patience, func() { _ = command.Process.Kill() }) // it may have ended
	t.Cleanup(func() {
		kill.Reset(patience)
		_ = command.Wait() // how it ends says nothing of the pages
		kill.Stop()
	})
	var said []string
	for lines := bufio.NewScanner(printed); lines.Scan(); said = append(said, lines.Text()) {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			kill.Stop()
			go io.Copy(io.Discard, printed) //nolint:errcheck // only so that Firefox never blocks on it
			return address
		}
	}
	t.Fatalf("Firefox did not start:\n%s", strings.Join(said, "\n"))
	return ""
}

// call sends a command and waits for its answer, which it decodes into result unless that is nil.
func (f *Firefox) call(method string, params object, result any) {
	f.t.Helper()
	f.lastID++
	err := f.socket.SetDeadline(time.Now().Add(patience))
	if err == nil {
		err = websocket.JSON.Send(f.socket, object{"id": f.lastID, "method": method, "params": params})
	}
	for err == nil {
		var reply struct {
			ID            int
			Type, Message string
			Result        json.RawMessage
			Params        struct{ Level, Text string }
		}
		switch err = websocket.JSON.Receive(f.socket, &reply); {
		case reply.Params.Level == "error":
			f.t.Errorf("in Firefox: %s", reply.Params.Text)
		case reply.Type == "error":
			f.t.Fatalf("%s: %s", method, reply.Message)
		case reply.ID == f.lastID:
			if result == nil {
				return
			}
			if err = json.Unmarshal(reply.Result, result); err == nil {
				return
			}
		}
	}
	f.t.Fatalf("%s: %v", method, err)
}

// Visit goes to an address and waits for its load event.
func (f *Firefox) Visit(address string) {
	f.t.Helper()
	f.call("browsingContext.navigate", object{"context": f.tab, "url": address, "wait": "complete"}, nil)
}

// evaluate runs an expression, written as for Eval, and gives its value as BiDi describes it.
func (f *Firefox) evaluate(format string, args ...any) object {
	f.t.Helper()
	var answer struct {
		Result           object
		ExceptionDetails *struct{ Text string }
	}
	f.call("script.evaluate", object{"expression": script(f.t, format, args), "target": object{"context": f.tab}, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		f.t.Fatalf("%s: %s", format, answer.ExceptionDetails.Text)
	}
	return answer.Result
}

// Do runs an expression.
func (f *Firefox) Do(format string, args ...any) {
	f.t.Helper()
	f.evaluate(format, args...)
}

// Wait waits until an expression is true.
func (f *Firefox) Wait(format string, args ...any) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); f.evaluate("!!("+format+")", args...)["value"] != true; time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			f.t.Fatalf("never true: %s %q", format, args)
		}
	}
}

// WaitForChart brings the first chart into view, and waits until its series are painted.
func (f *Firefox) WaitForChart() {
	f.t.Helper()
	f.Do(`$(".sb-chart").scrollIntoView({block: "center", behavior: "instant"})`)
	f.Wait(`$(".sb-canvas canvas") && `+markedPixels+`($(".sb-canvas")) >= %s`, leastMarked)
}

// Type presses keys, as a reader would, in whatever has the focus.
func (f *Firefox) Type(keys string) {
	f.t.Helper()
	var presses []object
	for _, key := range keys {
		presses = append(presses, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": "key", "id": "keyboard", "actions": presses}}}, nil)
}
