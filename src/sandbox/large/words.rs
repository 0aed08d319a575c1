//! What the large network is written from. All of it is invented. `Dice::fill` fills the blanks.

pub const FIRST_NAMES: &[&str] = &[
    "Amara", "Anouk", "Bashir", "Björn", "Calla", "Chidi", "Dara", "Émile", "Farah", "Finn", "Greta", "Hana", "Idris",
    "Inès", "Jonas", "Juno", "Kenji", "Lars", "Leila", "Luca", "Maeve", "Mateo", "Nadia", "Nico", "Odile", "Omar",
    "Priya", "Quinn", "Rosa", "Rui", "Sana", "Søren", "Tariq", "Thea", "Uma", "Viktor", "Wren", "Yara", "Yusuf", "Zoë",
];

pub const NAME_STARTS: &[&str] = &[
    "Amber", "Bramble", "Candle", "Cobble", "Dapple", "Ember", "Fallow", "Ginger", "Heather", "Kettle", "Lark",
    "Marble", "Nettle", "Otter", "Pepper", "Puddle", "Russet", "Saffron", "Teasel", "Wicker",
];

pub const NAME_ENDS: &[&str] = &[
    "bank", "brook", "combe", "croft", "dale", "ferry", "field", "ford", "hatch", "hollow", "mead", "mere", "shaw",
    "stile", "stone", "thorpe", "well", "wharf",
];

/// Each with its time zone.
pub const TOWNS: &[(&str, &str)] = &[
    ("Port Marrow", "UTC"),
    ("Upper Sallow", "Europe/London"),
    ("Vila Névoa", "Europe/Lisbon"),
    ("Gullhaven", "Atlantic/Bermuda"),
    ("New Tarrow", "America/New_York"),
    ("Fogbank Bay", "America/Los_Angeles"),
    ("Kiri Point", "Asia/Tokyo"),
    ("Longwater", "Pacific/Auckland"),
];

pub const GUILDS: &[&str] = &[
    "Beekeepers",
    "Bookbinders",
    "Cyclists",
    "Founders",
    "Gardeners",
    "Menders",
    "Potters",
    "Rowers",
    "Singers",
    "Stargazers",
    "Weavers",
];

pub const THINGS: &[&str] = &[
    "tide chart",
    "bread oven",
    "rain gauge",
    "ferry timetable",
    "pear press",
    "tool library",
    "radio mast",
    "reading room",
    "roof garden",
    "sail loft",
    "seed catalogue",
    "solar dryer",
    "cargo bike",
    "choir programme",
    "pottery kiln",
    "beehive",
    "footbridge",
    "telescope",
    "grant proposal",
    "mural",
    "winter market",
    "letterpress",
];

pub const PLACES: &[&str] = &[
    "boathouse",
    "café",
    "library",
    "market hall",
    "old mill",
    "pavilion",
    "pear barn",
    "slipway",
    "tea shop",
    "workshop",
];

pub const WEEKDAYS: &[&str] = &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub const STATUSES: &[&str] =
    &["Working on the {thing}", "At the {place} most days", "Away until {day}", "Ask me about the {thing}"];

pub const INTRODUCTIONS: &[&str] =
    &["We met at the {place} last {day}.", "{name} says that you know all about the {thing}."];

pub const PURPOSES: &[&str] = &[
    "Lunch at the {place}",
    "My share of the {thing}",
    "Parts for the {thing}",
    "Coffee on {day}",
    "Tickets for {day}",
    "Hire of the {place}",
    "Thanks for your help with the {thing}",
    "Ferry fare",
    "Present for {name}",
];

/// A subject, and the message that starts its thread.
pub const OPENINGS: &[(&str, &str)] = &[
    ("The {thing}", "Have you had a chance to look at the {thing}? I would value your opinion before {day}."),
    ("Help with the {thing}?", "We are two people short for the {thing}. Could you spare an hour at the {place}?"),
    (
        "Budget for the {thing}",
        "The quote for the {thing} came to {n}0 Ven, which is more than we planned. Do we go ahead?",
    ),
    (
        "Photographs of the {thing}",
        "I took some photographs of the {thing} for the newsletter. May I use the one with you in it?",
    ),
    ("Catching up", "It has been too long. Are you free on {day}? I want to hear how the {thing} turned out."),
    ("An introduction", "A friend of mine is starting on a {thing} and has many questions. May I put you in touch?"),
    ("Change of plan", "The {place} is shut this week, so work on the {thing} has to move. Where else could we go?"),
    ("Thank you", "Thank you for all that you did for the {thing}. People are still talking about it."),
];

pub const REPLIES: &[&str] = &[
    "I can do {day}, any time after lunch.",
    "I went to see the {thing} this morning, and it is further along than I thought.",
    "Could we meet at the {place} instead?",
    "{name} did something like this last year and kept good notes.",
    "I would rather wait until we have a second quote.",
    "Sorry for the slow reply; I have been travelling.",
    "That works for me.",
    "How many people are we expecting?",
    "I make it {n} Ven each, if everyone chips in.",
    "Let me check with {name} and come back to you.",
    "The forecast is poor, so bring a coat.",
    "I have put a sketch of the {thing} on the board at the {place}.",
    "Is there anything that I should bring?",
    "We should tell the others before they make plans.",
    "I am not sure that the {thing} will be ready in time.",
    "Good idea. I will write it up tonight.",
    "Do you still have the measurements?",
    "It took {n} hours last time, so let us start early.",
];

pub const SHORT_REPLIES: &[&str] = &[
    "Count me in for {day}.",
    "I can bring {n} paper boats.",
    "Has anyone asked {name} yet?",
    "I will fetch the bunting from the {place}.",
    "Thanks, that is a great help.",
    "Sounds good. See you at the {place}.",
    "I am away on {day}, sorry.",
    "Shall we say {n} Ven each?",
    "I will ask {name} about the tables.",
    "Yes, go ahead, and let me know how it goes.",
    "Noted. I will add it to the list.",
    "Can we decide this by {day}?",
];

/// So that a search for the key needs its sender.
pub const OTHER_KEYS: &[&str] = &[
    "The key thing is to finish the {thing} before the rain.",
    "Who has the key to the {place}?",
    "I have agreed to give the keynote on {day}.",
];

pub const NOTICES: &[&str] = &[
    "Volunteers wanted for the {thing} on {day}.",
    "The {thing} is finished at last.",
    "Has anyone seen the folder for the {thing}? It was last at the {place}.",
    "We have raised {n}00 Ven for the {thing}.",
    "Welcome to {name}, who is taking over the {thing}.",
    "The meeting about the {thing} has moved to {day}.",
    "Found at the {place}: one green scarf and a notebook.",
    "A question for those who know the {thing}: how often does it need checking?",
];

pub const HEADLINES: &[&str] = &[
    "What we learnt from the {thing}",
    "A new home for the {thing}",
    "The {thing}, one year on",
    "How the {thing} was paid for",
    "{n} questions about the {thing}",
    "Next steps for the {thing}",
];

pub const EVENT_TITLES: &[&str] = &[
    "Open evening: the {thing}",
    "Work day at the {place}",
    "Talk: the story of the {thing}",
    "Breakfast at the {place}",
    "Beginners' hour: the {thing}",
    "Members' supper",
];

pub const PROSE: &[&str] = &[
    "The idea for the {thing} came up over supper at the {place}.",
    "About {n} members have given their time so far, most of them at weekends.",
    "Newcomers are welcome, and no experience is needed.",
    "{name} has kept a record of every cost, which anyone may read.",
    "Our first attempt did not survive the winter, and taught us a good deal.",
    "Most of the materials were lent or salvaged.",
    "We meet at the {place}, which has a ramp and a kettle.",
    "The hardest part was agreeing on where the {thing} should go.",
    "Two neighbouring hubs have asked for a copy of our plans.",
    "Children may come if they bring an adult.",
    "Any Ven left over will go towards next season.",
    "There is still work to do, and a list of it hangs by the door.",
    "Nobody expected the {thing} to be used every day, but it is.",
    "Soup and bread are provided; please bring your own bowl.",
];
