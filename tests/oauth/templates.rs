//! An operator's own name, templates and stylesheet.

use tempfile::TempDir;

use crate::oauth::steps::authorize;
use crate::support::{World, run, setup};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[tokio::test]
async fn one_file_can_be_replaced_while_the_rest_stay_and_text_is_still_escaped() {
    let folder = folder_with(&[
        ("connections.html", "{% include '_count.html' %} at {{ brand }} for {{ account.name|upper }}"),
        ("_count.html", "{{ connections|length }} connected"),
        ("style.css", "body { color: teal }"),
    ]);
    let world = World::with(&[("TEMPLATES_DIR", folder.path().to_str().unwrap()), ("BRAND_NAME", "<Guild>")]).await;
    let ada = world.site.connect(&world.ada).await;
    authorize(&ada.client, &[]).await.assert_page(200, "your <Guild> account");
    let page = world.site.browser().open("/connections", &world.ada).await;
    assert_eq!(page.text, format!("1 connected at &lt;Guild&gt; for {}", world.ada.name.to_uppercase()));
    assert_eq!(world.site.get("/style.css").await.text, "body { color: teal }");
}

#[tokio::test]
async fn a_broken_template_stops_the_start_and_is_named_with_its_line() {
    let setup = setup().set("PORT", 0);
    for (name, text, words) in [
        ("consent.html", "one\ntwo\n{% if %}", "consent.html is broken at line 3"),
        ("home.html", "one\n{% include '_missing.html' %}", "home.html is broken at line 2"),
        (
            "connections.html",
            "{% for c in connections %}\n{{ c|nope }}{% endfor %}",
            "connections.html is broken at line 2",
        ),
        ("concent.html", "", "concent.html replaces nothing"),
    ] {
        let folder = folder_with(&[(name, text)]);
        run(&setup.clone().set("TEMPLATES_DIR", folder.path().display()), &["serve"]).await.assert_failed(words);
    }
}
