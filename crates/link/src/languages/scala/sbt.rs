//! What an sbt build says about its project. It is a program, so only its plainest settings are read.

use codeweft_facts::Package;

use crate::Manifest;

pub(super) fn describe(manifest: Manifest<'_>) -> Package {
    let lines = manifest.text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let setting = |key: &str| {
        let value = lines.clone().find_map(|line| {
            line.strip_prefix(key)?.trim_start().strip_prefix(":=")?.split('"').nth(1)
        });
        value.unwrap_or("").to_owned()
    };
    Package {
        manifest: manifest.path.to_owned(),
        name: setting("name"),
        description: setting("description"),
        dependencies: lines.clone().filter_map(dependency).collect(),
        ..Package::default()
    }
}

/// The artifact in `"group" %% "artifact" % version`, unless it is only for tests.
fn dependency(line: &str) -> Option<String> {
    let parts: Vec<&str> = line.splitn(5, '"').collect();
    let [_, _, sign, artifact, rest] = parts[..] else { return None };
    let is_for_tests = rest.contains("% Test") || rest.contains("% \"test\"");
    (sign.trim().starts_with('%') && !is_for_tests).then(|| artifact.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_name_and_the_production_dependencies() {
        let text = r#"name := "shop"
            libraryDependencies ++= Seq(
              "org.example" %% "money" % "1.0",
              // "org.example" %% "old" % "1.0",
              "org.example" %% "checks" % "1.0" % Test)"#;
        let package = describe(Manifest { path: "build.sbt", text });
        assert_eq!((&*package.name, package.dependencies), ("shop", vec!["money".to_owned()]));
    }
}
