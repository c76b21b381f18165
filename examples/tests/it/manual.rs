//! The case files in the README and the manual.

use std::{fs, path::Path};

use planwright_adapters::CaseFile;

#[test]
fn each_whole_case_file_in_the_manual_passes_the_checker() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages =
        fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let (file, mut checked) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual.yaml"), 0);
    for page in pages.chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
        for case in blocks.filter(|block| block.starts_with("name:")) {
            fs::write(&file, case).unwrap();
            CaseFile::load(&file).unwrap_or_else(|error| panic!("{}: {}", page.display(), error.render(false)));
            checked += 1;
        }
    }
    assert!(checked >= 3, "only {checked} were found");
}
