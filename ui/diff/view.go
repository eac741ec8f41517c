package diff

import (
	"slices"
	"strconv"
	"strings"

	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// The widths at which the pane rearranges.
const (
	// sidebarFrom is where the list of files moves from above to the side.
	sidebarFrom = 110
	// splitFrom is where side by side is the default, and splitLeast possible.
	splitFrom, splitLeast = 140, 60
	gutter                = 2
)

// page is the pane as it was last laid out.
type page struct {
	layout
	// starts holds the first row of each file.
	starts []int
	// list is where the list of files lies, and which of them it shows.
	list struct {
		widget.Scroll
		width, height int
		// widest is the length of the longest path.
		widest int
	}
	focused bool
}

// place is a spot in the diff that outlasts a new layout.
type place struct {
	path string
	// line is in the new file; 0 is the file's own row.
	line int
	// offset is the row's distance from the top of the window.
	offset int
}

func (m *Model) current() (row, bool) {
	if m.scroll.Cursor >= len(m.rows) {
		return row{}, false
	}
	return m.rows[m.scroll.Cursor], true
}

func (m *Model) place() place {
	r, ok := m.current()
	if !ok {
		return place{}
	}
	return place{path: r.file.Path, line: r.lineInFile(), offset: m.scroll.Cursor - m.scroll.Top}
}

func (r row) lineInFile() int {
	if r.hunk == nil {
		return 0
	}
	return r.hunk.lineInFile(max(r.lineIndex(), 0))
}

// arrange lays the files out again, and returns the cursor to a place.
func (m *Model) arrange(at place) {
	m.rows, m.starts, m.anchor = m.rows[:0], m.starts[:0], none
	m.layout.comments = m.comments.under
	m.list.widest = 0
	for i, f := range m.files {
		m.list.widest = max(m.list.widest, len(f.Path))
		if i > 0 && !m.folded[m.files[i-1].Path] {
			m.rows = append(m.rows, row{kind: blankRow, file: m.files[i-1]})
		}
		m.starts = append(m.starts, len(m.rows))
		m.rows = append(m.rows, row{kind: fileRow, file: f})
		if !m.folded[f.Path] && m.width > 0 {
			m.addBody(f)
		}
	}
	m.scroll.Cursor, m.scroll.Top = 0, 0
	// A file that has gone leaves the cursor on the one after it.
	i, found := slices.BinarySearchFunc(m.files, at.path, func(f *file, path string) int { return strings.Compare(f.Path, path) })
	if i = min(i, len(m.files)-1); i < 0 {
		return
	}
	cursor := m.starts[i]
	for found && m.rows[cursor].lineInFile() < at.line && cursor+1 < len(m.rows) &&
		m.rows[cursor+1].file == m.files[i] && m.rows[cursor+1].kind != blankRow {
		cursor++
	}
	m.scroll.Cursor, m.scroll.Top = cursor, cursor-at.offset
}

// fileAt returns the index of the file that a row belongs to.
func (m *Model) fileAt(row int) int {
	i, _ := slices.BinarySearch(m.starts, row+1)
	return i - 1
}

// View draws the list of files, and the diff beside it or under it.
func (m *Model) View(c pane.Canvas) pane.View {
	m.focused = c.Focused
	view := pane.View{Title: m.heading(), Note: m.totals(c)}
	if len(m.files) == 0 {
		view.Lines = c.Empty(m.emptiness(c))
		return view
	}
	m.list.width, m.list.height = 0, 0
	switch {
	case len(m.files) == 1:
		view.Lines = m.body(c)
	case c.Width >= splitFrom || c.Width >= sidebarFrom && (m.split == nil || !*m.split): // two sides need the room more
		m.list.width, m.list.height = min(c.Width/4, m.list.widest+len("| M  +123 -45 ")), c.Height
		body := widget.Pad(m.body(c.Resized(c.Width-m.list.width-1, c.Height)), c.Height)
		for i, entry := range widget.Pad(m.fileList(c), c.Height) {
			view.Lines = append(view.Lines, cells.Fit(entry, m.list.width)+c.Rule.Render("│")+body[i])
		}
	case c.Height >= 16 && len(m.files) > 2: // two headings are found without a list
		m.list.width, m.list.height = c.Width, min(len(m.files), c.Height/5)
		body := m.body(c.Resized(c.Width, c.Height-m.list.height-1))
		view.Lines = slices.Concat(m.fileList(c), []string{""}, body)
	default:
		view.Lines = m.body(c)
	}
	return view
}

func (m *Model) fileList(c pane.Canvas) []string {
	c = c.Resized(m.list.width, m.list.height)
	c.Focused = false // the cursor in the diff is the active one
	m.list.Cursor = m.fileAt(m.scroll.Cursor)
	return m.list.Lines(c, len(m.files), func(i int) string { return Entry(c, m.files[i].Change, c.Width-gutter-1) })
}

func (m *Model) body(c pane.Canvas) []string {
	width := max(c.Width-gutter, 1)
	split := width >= splitFrom
	if m.split != nil {
		split = *m.split && width >= splitLeast
	}
	if width != m.width || split != m.layout.split {
		at := m.place()
		m.width, m.layout.split = width, split
		m.arrange(at)
	}
	from, to := m.scroll.Window(len(m.rows), c.Height)
	// The top row names its file, so the cursor must not hide under it.
	sticky := c.Height > 2 && m.rows[from].kind != blankRow
	if sticky && from == m.scroll.Cursor && m.rows[from].kind != fileRow {
		m.scroll.Top--
		from, to = m.scroll.Window(len(m.rows), c.Height)
	}
	p := painter{Canvas: c.Resized(width, c.Height)}
	first, last := m.selection()
	lines := make([]string, 0, to-from)
	for i, r := range m.rows[from:to] {
		var line string
		if r.kind == fileRow || i == 0 && sticky {
			line = p.header(r.file, m.folded[r.file.Path])
		} else {
			line = p.row(r)
		}
		lines = append(lines, c.Row(line, c.Focused && first <= from+i && from+i <= last))
	}
	return lines
}

// selection returns the rows from the anchor to the cursor.
func (m *Model) selection() (first, last int) {
	if m.anchor == none {
		return m.scroll.Cursor, m.scroll.Cursor
	}
	return min(m.anchor, m.scroll.Cursor), max(m.anchor, m.scroll.Cursor)
}

func (m *Model) heading() string {
	if m.shown == step {
		return cells.Line(m.title)
	}
	if len(m.files) == 0 && m.chosen == latest {
		return ""
	}
	return map[scope]string{turn: "this turn", session: "this session", uncommitted: "uncommitted"}[m.shown]
}

func (m *Model) totals(c pane.Canvas) string {
	var added, removed int
	for _, f := range m.files {
		added, removed = added+f.Added, removed+f.Removed
	}
	var comments, files string
	if len(m.comments) > 0 {
		comments = c.Accent.Render(text.Count(len(m.comments), "comment"))
	}
	if len(m.files) > 1 {
		files = c.Muted.Render(text.Count(len(m.files), "file"))
	}
	return c.Join(comments, files, c.Counts(added, removed))
}

func (m *Model) emptiness(c pane.Canvas) string {
	advice := ""
	if key := c.Key("diff.scope"); key != "" && c.Focused {
		advice = " Press " + key + " for another scope."
	}
	switch {
	case m.err != nil:
		return "Nothing to show: " + cells.Line(m.err.Error()) + "." + advice
	case m.chosen == uncommitted:
		return "Everything is committed." + advice
	case m.chosen == turn:
		return "This turn has changed nothing." + advice
	}
	return "No changes yet." + advice
}

// Badge counts the files.
func (m *Model) Badge(pane.Canvas) string {
	if len(m.files) == 0 {
		return ""
	}
	return strconv.Itoa(len(m.files))
}

// Rows asks for little room while there is nothing to show.
func (m *Model) Rows() int {
	if len(m.files) == 0 {
		return 1
	}
	return 0
}

// Find searches the paths and the code.
func (m *Model) Find(query string, step int) pane.Found {
	at, found := widget.Seek(m.scroll.Cursor, step, len(m.rows), func(i int) bool { return pane.Matches(m.rows[i].searched(), query) })
	if found.Of > 0 {
		m.scroll.Jump(at)
	}
	return found
}

func (r row) searched() string {
	switch {
	case r.kind == fileRow:
		return r.file.Path
	case r.kind != lineRow && r.kind != pairRow || r.part > 0:
		return r.text
	case r.left != none && r.right != none:
		return r.hunk.lines[r.left].code + "\n" + r.hunk.lines[r.right].code
	}
	return r.hunk.lines[r.lineIndex()].code
}

// Row draws a row of the diff itself, without the list of files.
func (m *Model) Row(c pane.Canvas, y int) (string, bool) {
	at, lead := m.scroll.Top+y, ""
	if m.listAbove() {
		at -= m.list.height + 1
	} else if m.list.width > 0 {
		lead = cells.Spaces(m.list.width + 1)
	}
	if at < 0 || at >= len(m.rows) {
		return "", false
	}
	p := painter{Canvas: c.Resized(m.width, c.Height)}
	if r := m.rows[at]; r.kind == fileRow {
		return lead + c.Row(p.header(r.file, m.folded[r.file.Path]), false), true
	}
	return lead + c.Row(p.row(m.rows[at]), false), true
}

func (m *Model) listAbove() bool { return m.list.height > 0 && m.list.width >= m.width+gutter }

func (m *Model) click(mouse pane.Mouse) {
	if mouse.Wheel == 0 && mouse.X < m.list.width && mouse.Y < m.list.height {
		if i := m.list.Top + mouse.Y; i >= 0 && i < len(m.files) {
			m.goTo(m.starts[i], 0)
		}
		return
	}
	if m.listAbove() {
		mouse.Y -= m.list.height + 1
	}
	m.scroll.Mouse(mouse)
}

// goTo puts the cursor on a row, with so many rows above it.
func (m *Model) goTo(row, above int) {
	m.scroll.Top = row - above
	m.scroll.Jump(row)
}
