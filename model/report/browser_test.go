package report_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/gnn/gnn/internal/testenv"
	"github.com/gnn/gnn/model"
	"github.com/gnn/gnn/model/report"
)

// browser is a tab of headless Chromium that notes whatever a sound page would not do.
type browser struct {
	tab    context.Context
	mutex  sync.Mutex
	faults []string
}

func startBrowser(t *testing.T) *browser {
	if testing.Short() {
		t.Skip("starts a browser, which is too slow for -short")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root otherwise
		chromedp.WSURLReadTimeout(2*time.Minute),
	)
	allocator, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithErrorf(t.Logf))
	t.Cleanup(closeTab)
	b := &browser{tab: tab}
	chromedp.ListenTarget(tab, b.hear)
	b.run(t)
	return b
}

func (b *browser) hear(event any) {
	var fault string
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		fault = event.ExceptionDetails.Error()
	case *runtime.EventConsoleAPICalled:
		fault = "console." + event.Type.String()
	case *log.EventEntryAdded:
		fault = "console: " + event.Entry.Text
	case *page.EventJavascriptDialogOpening:
		fault = "dialog: " + event.Message
		go func() { _ = chromedp.Run(b.tab, page.HandleJavaScriptDialog(false)) }()
	case *network.EventRequestWillBeSent:
		if address := event.Request.URL; address != event.DocumentURL && !strings.HasPrefix(address, "data:") {
			fault = "request: " + address
		}
	}
	if fault != "" {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.faults = append(b.faults, fault)
	}
}

func (b *browser) takeFaults() (faults []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

func (b *browser) run(t *testing.T, actions ...chromedp.Action) {
	t.Helper()
	if err := chromedp.Run(b.tab, actions...); err != nil {
		t.Fatal(err)
	}
}

func ask[T any](t *testing.T, b *browser, script string) (answer T) {
	t.Helper()
	b.run(t, chromedp.Evaluate(script, &answer))
	return answer
}

func (b *browser) open(t *testing.T, html string) {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	b.run(t, chromedp.Navigate((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()))
}

// screen is a size of window with its way of pointing.
type screen struct {
	emulate chromedp.Action
	point   func(x, y float64) chromedp.Action
}

var (
	desktop = screen{chromedp.EmulateViewport(1300, 800), func(x, y float64) chromedp.Action {
		return input.DispatchMouseEvent(input.MouseMoved, x, y)
	}}
	phone = screen{chromedp.EmulateViewport(360, 700, chromedp.EmulateTouch), func(x, y float64) chromedp.Action {
		return chromedp.Tasks{
			input.DispatchTouchEvent(input.TouchStart, []*input.TouchPoint{{X: x, Y: y}}),
			input.DispatchTouchEvent(input.TouchEnd, []*input.TouchPoint{}),
		}
	}}
)

// pointAt scrolls to a place, which a script gives in the window's pixels, points at it, and returns the tooltip.
func (b *browser) pointAt(t *testing.T, s screen, place string) string {
	t.Helper()
	at := ask[[2]float64](t, b, fmt.Sprintf(`{ const place = () => { %s }; scrollBy(0, place()[1] - 300); place() }`, place))
	b.run(t, s.point(at[0], at[1]))
	return ask[string](t, b, `{ const tip = document.querySelector("[role=tooltip]"); tip.checkVisibility() ? tip.innerText : "" }`)
}

func middleOf(element string) string {
	return `const box = ` + element + `.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2];`
}

func firstSpotOf(figure string) string {
	return `const picture = [...document.querySelectorAll("#` + figure + ` .picture")].find(p => p.checkVisibility());
		const [x, y] = lists[picture.dataset.at];
		const at = new DOMPoint(x / 10, y / 10).matrixTransform(picture.querySelector("svg").getScreenCTM());
		return [at.x, at.y];`
}

const (
	cutNumbers = `[
		...[...document.querySelectorAll("svg text")].filter(text => /^[\d.]+$/.test(text.textContent) &&
			text.getBoundingClientRect().right > text.closest("svg").getBoundingClientRect().right + 0.5),
		...[...document.querySelectorAll(".summary span")].filter(span => span.getClientRects().length > 1),
	].map(element => element.textContent)`

	tallestWideRow = `Math.max(0, ...[...document.querySelectorAll(".wide tbody tr")].filter(row => row.innerText.length < 120).map(row => row.offsetHeight / 21))`
)

func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	t.Run("the browser notices faults", b.noticesFaults)
	t.Run("a unit shows its rows", b.unitShowsItsRows)
	eachKind(t, func(t *testing.T, p *report.Page, _ []string) {
		b.open(t, htmlOf(t, p))
		for _, s := range []screen{desktop, phone} {
			b.run(t, s.emulate)
			b.checkTooltips(t, s, p)
			if excess := ask[int](t, b, `document.documentElement.scrollWidth - innerWidth`); excess > 0 {
				t.Errorf("the page is %d pixels too wide", excess)
			}
			if cut := ask[[]string](t, b, cutNumbers); len(cut) > 0 {
				t.Errorf("these numbers are cut off or broken over two lines: %q", cut)
			}
			if lines := ask[float64](t, b, tallestWideRow); lines > 4 {
				t.Errorf("a row of a wide table is squeezed into %.0f lines", lines)
			}
		}
		if got := ask[string](t, b, `document.querySelector("header").innerText`); !strings.Contains(got, p.Title) || !strings.Contains(got, p.Summary) {
			t.Errorf("the page opens with %q", got)
		}
		if scripts, images := ask[int](t, b, `document.scripts.length`), ask[int](t, b, `document.images.length`); scripts != 2 || images != 0 {
			t.Errorf("users' text became elements: there are %d scripts and %d images", scripts, images)
		}
		if faults := b.takeFaults(); faults != nil {
			t.Error(faults)
		}
	})
}

func (b *browser) checkTooltips(t *testing.T, s screen, p *report.Page) {
	for _, figure := range p.Figures() {
		if b.pointAt(t, s, firstSpotOf(figure.Name)) == "" {
			t.Errorf("%s shows no tooltip", figure.Name)
		}
	}
	if tip := b.pointAt(t, s, middleOf(`document.querySelector("h1")`)); tip != "" {
		t.Errorf("%q stays when the pointer has left", tip)
	}
}

func (b *browser) noticesFaults(t *testing.T) {
	b.open(t, `<script>console.error("wrong"); undefined()</script><img src="absent.png">`)
	ask[int](t, b, "1")
	faults := strings.Join(b.takeFaults(), "\n")
	for _, want := range []string{"console.error", "TypeError", "request: file:"} {
		if !strings.Contains(faults, want) {
			t.Errorf("no %s among %s", want, faults)
		}
	}
}

// unitShowsItsRows finds each unit by the number that is drawn on it, and compares its tooltip with the predictions.
func (b *browser) unitShowsItsRows(t *testing.T) {
	data := awkwardTable(24)
	options := columns("class")
	options.Validation = nil
	m := must(model.Train(t.Context(), data, &model.SOM{Grid: "3x2", Stability: new(0)}, options))
	b.open(t, htmlOf(t, must(report.Model(m, data))))
	for _, s := range []screen{desktop, phone} {
		b.run(t, s.emulate)
		tips := map[int]string{}
		for unit := range 6 {
			tips[unit] = b.pointAt(t, s, middleOf(fmt.Sprintf(`[...document.querySelectorAll("#topology text")].find(t => t.textContent == %d)`, unit+1))) + ","
		}
		for row, answer := range must(m.Predict(data)) {
			if name := fmt.Sprint(markup, row, ","); !strings.Contains(tips[answer.Unit], name) {
				t.Errorf("unit %d shows %q, without %s", answer.Unit+1, tips[answer.Unit], name)
			}
		}
	}
	if !ask[bool](t, b, `[...document.querySelectorAll("#confusion text")].some(t => t.textContent == "<script>")`) {
		t.Error("the class <script> is not drawn as text")
	}
	if faults := b.takeFaults(); faults != nil {
		t.Error(faults)
	}
}
