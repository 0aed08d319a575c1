use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::actions::policy::links::has_link_or_markup;

fn is_held(text: &str) -> bool {
    has_link_or_markup(&json!({ "texts": [1, text] }), &"https://mcp.example.org:8443".parse().unwrap())
}

#[test]
fn a_link_is_found_however_it_is_written() {
    for text in [
        "https://x/y",
        "see HTTP://X",
        "ftp://x",
        "someapp://open",
        "http:x",
        "mailto:x",
        "(javascript:alert(1))",
        "https:\\\\x",
        "www.intranet",
        "(WWW.x)",
        "example.com",
        "example.com.",
        "Try example.com...now",
        "a.b.example.co.uk/path",
        "someone@example.com",
        "![](//example.org/a.png)",
        "example.com-ish",
        "example.com.nothing",
        "example.com\u{200b}q",
        "example.comｑ",
        "example\u{200b}.c\u{ad}om",
        "ｅｘａｍｐｌｅ．ｃｏｍ",
        "example。com",
        "请看example.com谢谢",
        "“example.com”",
        "пример.рф",
        "example.xn--p1ai",
        "192.0.2.1/x",
        "example.nom.za/x",
        "someapp:send?text=x",
        "![](//example%2Ecom/x)",
        "![](example\\.com)",
        "[a]: //3221225985/x",
        "//[2001:db8::1]/x",
        "example.com谢谢",
        "example.рф-x",
        "example&period;com",
        "example.&shycom",
        "[a]: /&Tab;/3221225985/x",
        "[a]: &sol;\\3221225985/x",
        "example.c&oopf;m",
        "[a]: http\\:intranet",
        "[a]: example\\.com",
    ] {
        assert!(is_held(text), "{text}");
    }
}

#[test]
fn html_is_found_even_if_it_is_not_closed() {
    for text in ["<b>hi</b>", "</p", "<IMG src=x ", "<!-- x -->", "<\u{200b}script>", "＜b＞", "a&#46;b"] {
        assert!(is_held(text), "{text}");
    }
}

#[test]
fn ordinary_writing_has_neither() {
    for text in [
        "",
        "I use Node.js and Vue.js.",
        "Lunch at 12:30, e.g. on Tuesday. It costs 12.50.",
        "Re:lunch",
        "Q:why? // a comment, and a shrug :-/",
        "tel: later",
        "3 < 5, 5 > 3, and I <3 it",
        "Wait...what? Really...no",
        "Version 1.2.3.4",
        "awww.nice",
        "Q&A #1, and/or more",
        "Tickets &#free, seats at 4-www.",
        "It was a bubble (then).com",
        "R&D; fish &amp; chips in C:\\Menus",
        "Voilà. C'est ça. 你好。再见。",
        "notes.txt and photo.jpeg",
    ] {
        assert!(!is_held(text), "{text}");
    }
}

#[test]
fn only_a_plain_link_to_hub_culture_or_to_us_is_exempt() {
    for (text, held) in [
        ("https://hubculture.com/hubs/11", false),
        ("Have you seen HubCulture.com?", false),
        ("(https://id.hubculture.com/a-b#c), www.ven.vc.", false),
        ("https://mcp.example.org:8443/approvals/1", false),
        ("https://hubculture.com/go?to=x", true),
        ("https://mcp.example.org/", true),
        ("https://hubculture.com.example.org/", true),
        ("https://nothubculture.com/", true),
        ("https://hubculture.com@example.org/", true),
        ("https://example.org/hubculture.com", true),
        ("https://example.org#.hubculture.com", true),
        ("https://example.org\\.hubculture.com", true),
        ("[hubculture.com](https://example.org)", true),
        ("hubculture.com/a,example.org", true),
        ("example.com..hubculture.com", true),
        ("example.com.-.hubculture.com", true),
        ("hubculture.com/\u{200b}example.org", true),
        ("hubculture.com and example.org", true),
    ] {
        assert_eq!(is_held(text), held, "{text}");
    }
}

#[test]
fn no_padding_hides_a_link_and_no_text_panics() {
    let invisible = ['\u{200b}', '\u{200d}', '\u{2060}', '\u{202e}', '\u{e0041}', '\u{fe0f}', '\u{7}'];
    let around =
        ["", " ", "(", ")", "\"", ",", "\n", "é ", "/", "?", ":", "*", "。", "😀", "hubculture.com ", "<", "&"];
    let mut rng = StdRng::seed_from_u64(13);
    for _ in 0..5000 {
        let mut link = String::from(*["example.org", "https://x", "www.x", "<b>"].choose(&mut rng).unwrap());
        for _ in 0..rng.random_range(0..4) {
            link.insert(
                link.floor_char_boundary(rng.random_range(0..=link.len())),
                *invisible.choose(&mut rng).unwrap(),
            );
        }
        let [before, after] = [(); 2].map(|()| around.sample(&mut rng, 3).copied().collect::<String>());
        assert!(is_held(&format!("{before}{link}{after}")), "{before:?} {link:?} {after:?}");
    }
}
