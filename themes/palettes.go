package themes

// Palette gives each role a colour: "#rrggbb", or "0" to "255" for one of the
// terminal's own. An empty role falls back on an attribute, such as faint.
type Palette struct {
	Background string `toml:"background"`
	Text       string `toml:"text"`
	Muted      string `toml:"muted"`
	Rule       string `toml:"rule"`
	Surface    string `toml:"surface"`
	Selected   string `toml:"selected"`

	Accent string `toml:"accent"`
	Info   string `toml:"info"`
	Good   string `toml:"good"`
	Warn   string `toml:"warn"`
	Bad    string `toml:"bad"`

	Added       string `toml:"added"`
	Removed     string `toml:"removed"`
	AddedWord   string `toml:"added_word"`
	RemovedWord string `toml:"removed_word"`

	Keyword  string `toml:"keyword"`
	String   string `toml:"string"`
	Number   string `toml:"number"`
	Comment  string `toml:"comment"`
	Function string `toml:"function"`
	Type     string `toml:"type"`
}

// The names that the program itself relies on. Auto is dark or light, on the
// terminal's own background.
const (
	Auto     = "auto"
	Dark     = "dark"
	Light    = "light"
	Terminal = "terminal"
)

// Entry is a theme on offer.
type Entry struct {
	Name, About string
	Palette     Palette
}

var bundled = []Entry{
	{Dark, "cool and quiet", Palette{
		Background: "#14161b", Text: "#dcdfe6", Muted: "#969eb0", Rule: "#3a404e", Surface: "#21242e", Selected: "#2d3142",
		Accent: "#b4a0ff", Info: "#6cc7e6", Good: "#7fd49a", Warn: "#ebc06d", Bad: "#ff8b8b",
		Added: "#153323", Removed: "#411b24", AddedWord: "#1e5134", RemovedWord: "#702835",
		Keyword: "#c9a3f5", String: "#a3d68f", Number: "#f2ad7c", Comment: "#969eb0", Function: "#85b8ff", Type: "#6fd3cb",
	}},
	{Light, "ink on white", Palette{
		Background: "#fdfdfe", Text: "#22252d", Muted: "#5a6172", Rule: "#cdd1db", Surface: "#eff0f5", Selected: "#e5e5f5",
		Accent: "#6139cf", Info: "#09658a", Good: "#176c37", Warn: "#835700", Bad: "#b82234",
		Added: "#e2f6e7", Removed: "#fde9ea", AddedWord: "#b5e8c2", RemovedWord: "#f9c6cb",
		Keyword: "#8032b8", String: "#2a6b1c", Number: "#9e4607", Comment: "#5a6172", Function: "#1b55c2", Type: "#076a68",
	}},
	{"ember", "warm and dark", Palette{
		Background: "#1b1714", Text: "#eadfce", Muted: "#ab9e8b", Rule: "#483e35", Surface: "#26201c", Selected: "#372e26",
		Accent: "#ffab66", Info: "#8fc7c0", Good: "#b1cc78", Warn: "#f0cd6b", Bad: "#ff8f7d",
		Added: "#242b16", Removed: "#391c17", AddedWord: "#39481c", RemovedWord: "#622a20",
		Keyword: "#f59a82", String: "#bccb7d", Number: "#e0a3c4", Comment: "#ab9e8b", Function: "#efc373", Type: "#8fc7c0",
	}},
	{"paper", "warm and light", Palette{
		Background: "#faf4e8", Text: "#352c22", Muted: "#665a49", Rule: "#d6cab3", Surface: "#f1e9d8", Selected: "#eadfc6",
		Accent: "#9c3f0b", Info: "#14616b", Good: "#3b6514", Warn: "#785400", Bad: "#ad2424",
		Added: "#e5eed0", Removed: "#f9e0d6", AddedWord: "#c8dfa0", RemovedWord: "#f2bfb0",
		Keyword: "#96304f", String: "#46640f", Number: "#7b3f9e", Comment: "#665a49", Function: "#1f5896", Type: "#14616b",
	}},
	{"high-contrast", "bright on black", Palette{
		Background: "#000000", Text: "#ffffff", Muted: "#d0d0d0", Rule: "#9e9e9e", Surface: "#1c1c1c", Selected: "#303030",
		Accent: "#ffd7ff", Info: "#5fffff", Good: "#5fff87", Warn: "#ffff5f", Bad: "#ffa0a0",
		Added: "#002b10", Removed: "#3d0008", AddedWord: "#005420", RemovedWord: "#7a0012",
		Keyword: "#ffafff", String: "#afffaf", Number: "#ffd787", Comment: "#d0d0d0", Function: "#afd7ff", Type: "#87ffff",
	}},
	{"colorblind", "blue against orange, never red against green", Palette{
		Background: "#14161b", Text: "#e2e4ea", Muted: "#9ba3b4", Rule: "#3f4554", Surface: "#21242e", Selected: "#2d3142",
		Accent: "#e6b8dc", Info: "#b9dcf0", Good: "#62b5ff", Warn: "#f2e55c", Bad: "#ff9a42",
		Added: "#11273f", Removed: "#38230d", AddedWord: "#194270", RemovedWord: "#5e370d",
		Keyword: "#e0a6d0", String: "#9fd0ff", Number: "#f5b971", Comment: "#9ba3b4", Function: "#f0e68c", Type: "#8fd8e0",
	}},
	{Terminal, "the terminal's own sixteen colours", Palette{
		Accent: "5", Info: "6", Good: "2", Warn: "3", Bad: "1",
		Keyword: "5", String: "2", Number: "3", Function: "4", Type: "6",
	}},
}

// Bundled returns a theme that ships with minder, or the dark one.
func Bundled(name string) *Theme {
	for _, entry := range bundled {
		if entry.Name == name {
			return New(name, entry.Palette)
		}
	}
	return Bundled(Dark)
}
