use super::roster::{Enrolled, TITLES};
use super::table::Table;
use super::*;

fn parse(text: impl AsRef<[u8]>) -> Result<Roster, SheetError> {
    Roster::from_table(Table::parse("roster.csv".into(), text.as_ref(), TITLES)?)
}

fn people(text: impl AsRef<[u8]>) -> Vec<String> {
    let students = parse(text).unwrap().students;
    let show = |student: Enrolled| format!("{}={}", student.person.id, student.person.name);
    students.into_iter().map(show).collect()
}

fn filled(text: &str, scores: &[Option<f64>], history: &mut History) -> (String, Vec<String>) {
    let gradebook = Gradebook::new(parse(text).unwrap(), None, "pots").unwrap();
    let (sheet, conflicts) = gradebook.fill(scores, 100.0, history);
    (
        String::from_utf8(sheet).unwrap().replace('\r', ""),
        conflicts.into_iter().map(|it| it.1).collect(),
    )
}

#[test]
fn a_saved_roster_reads_like_a_clean_one() {
    let clean = "name,id\nAda Example,17\n学生 Ü,18\n";
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(people(utf16), ["17=Ada Example", "18=学生 Ü"]);
    for text in [
        clean,
        "\u{feff}Name;ID\r\nAda Example;17\r\n;\r\n\r\n学生 Ü;18",
        "sep=;\nNAME;Student ID\nAda Example;17\n学生 Ü;18\n",
        "Algorithms, autumn\n\nName,ID,\n Ada Example , 17,\n学生 Ü,18,\n",
        "First name,Last name,ID number\rAda,Example,17\r学生,Ü,18\r",
        "```\nname,id\nAda Example,17.0\n学生 Ü,18.0\n```\n",
        "ID,Student,Section\n,Points Possible,\n17,Ada Example,A\n18,学生 Ü,A\n,Mean,\n",
        "Identifier,Full name,Grade,Maximum Grade\nParticipant 17,Ada Example,,10\nParticipant 18,学生 Ü,,10\nTotal,,,20\n",
        "Algorithms\n17,Ada Example\n18,学生 Ü\n",
    ] {
        assert_eq!(people(text), ["17=Ada Example", "18=学生 Ü"], "{text}");
    }
    assert_eq!(people("ada\nExample, Bo\n")[1], "Example, Bo=Example, Bo");
    assert_eq!(people("ada,Ada Example\n"), ["ada=Ada Example"]);
}

#[test]
fn an_unclear_roster_is_refused_with_the_cause() {
    for (text, cause) in [
        (&b"name,id\nZo\xeb,1\n"[..], "CSV UTF-8"),
        (
            b"name,id\n\nExample, Ada,1\n",
            "line 3: there are more cells",
        ),
        (
            b"name,id\r\nAda,1\r\nBo,1\r\n",
            "line 3: 1 is on line 2 too",
        ),
        (b"name,id\n\"Ada,1\nBo,2\n", "never closed"),
        (b"name,id\n", "no students"),
        (b"", "no students"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn only_empty_cells_and_our_own_marks_are_replaced() {
    let sheet = |cells: [&str; 4]| {
        let rows = cells.iter().enumerate();
        let rows = rows.map(|(id, cell)| format!("\"Example, {id}\",1{id},S,{cell},7\n"));
        format!(
            "Student,ID,Section,Pots (51),Quiz (52)\n    Points Possible,,,20.00,10\n{}",
            rows.collect::<String>()
        )
    };
    let mut history = History::new();
    let scores = [Some(62.5), Some(100.0), Some(100.0), None];
    let (first, conflicts) = filled(&sheet(["", "EX", "3", "9"]), &scores, &mut history);
    assert_eq!(first, sheet(["12.5", "EX", "3", "9"]));
    assert_eq!(conflicts.len(), 2);

    let regraded = [Some(100.0); 4];
    let (second, _) = filled(&sheet(["12.50", "EX", "3", ""]), &regraded, &mut history);
    assert_eq!(second, sheet(["20", "EX", "3", "20"]));

    filled(&second, &regraded, &mut history);
    let set_back_by_hand = sheet(["12.5", "EX", "3", "20"]);
    let (third, _) = filled(&set_back_by_hand, &regraded, &mut history);
    assert_eq!(third, set_back_by_hand);
}

#[test]
fn a_translated_worksheet_is_known_by_its_shape() {
    let sheet = |grade: &str| {
        format!(
            "Identificador,Nombre completo,Estado,Calificación,Calificación máxima,Comentarios\n\
             Participante 31,Ada Example,Enviado,{grade},\"10,00\",- bien\n"
        )
    };
    assert_eq!(people(sheet("")), ["31=Ada Example"]);
    let (written, _) = filled(&sheet(""), &[Some(75.0)], &mut History::new());
    assert_eq!(written, sheet("\"7,5\""));
}

#[test]
fn nobody_is_paired_with_a_namesake_or_by_a_chance_number() {
    let pair = |handed_in: &[(&str, &str)], enrolled: &[(&str, &str)]| {
        let [handed_in, enrolled] = [handed_in, enrolled].map(|people| {
            let people = people.iter().map(|(name, id)| Person::new(name, &[id]));
            people.collect::<Vec<_>>()
        });
        let [handed_in, enrolled] = [&handed_in, &enrolled].map(Vec::from_iter);
        let pairs = pair_up(&handed_in, &enrolled, false);
        pairs.into_iter().map(Result::ok).collect::<Vec<_>>()
    };
    let roster = [("Example, Ada", "1"), ("Bo Sample", "2"), ("Cy Same", "3")];
    let other_numbers = [("exampleada", "2"), ("Sample Bo", "3"), ("Dee New", "1")];
    assert_eq!(pair(&other_numbers, &roster), [Some(0), Some(1), None]);
    let namesake = [("Ada Example", "001"), ("Cy Same", "9")];
    assert_eq!(pair(&namesake, &roster), [Some(0), None]);
    let twins = [("Cy Same", "8"), ("Cy Same", "9")];
    assert_eq!(pair(&twins, &roster), [None, None]);
}

#[test]
fn a_rearranged_canvas_gradebook_keeps_its_column() {
    let text = "pots (77),Section,ID,Student\n10.00,,,Points Possible\n,A,17,\"Example, Ada\"\n";
    let (sheet, notices) = filled(text, &[Some(50.0)], &mut History::new());
    assert_eq!((sheet, notices), (text.replace("\n,A", "\n5,A"), vec![]));
}

#[test]
fn an_override_finds_an_id_that_was_saved_as_a_number() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "student,score\n17.0,5\n").unwrap();
    assert_eq!(read_overrides(file.path()).unwrap()[0].student, "17");
}

const GERMAN: &str = "Kennung,Vollständiger Name,Status,Bewertung,Bestwertung,Abgabe,Bewertet\n\
    Teilnehmer/in31,Ada Example,Abgegeben,,\"10,00\",\"10. Oktober 2025, 12:00\",-\n";

#[test]
fn a_translated_worksheet_may_have_notes_and_totals() {
    for text in [
        format!("```\n{GERMAN}```\n"),
        format!("Blatt 3\n{GERMAN}Teilnehmer/in32,Bo B,Nichts,,\"10,00\",-,-\nSumme,,,,20\n"),
    ] {
        let roster = parse(&text).unwrap();
        assert_eq!(roster.kind, RosterKind::Moodle, "{text}");
        assert_eq!(people(&text)[0], "31=Ada Example");
        assert_eq!(
            roster.times().unwrap()[0].submitted,
            "2025-10-10T12:00".parse().ok()
        );
    }
}

#[test]
fn a_rearranged_worksheet_is_read_by_its_titles_or_refused() {
    let english = "Maximum grade,Grade,Status,Full name,Identifier\n\
        10.00,,\"Submitted - Extension granted until: 14 October 2025, 11:59 PM\",Ada Example,Participant 31\n";
    let due = parse(english).unwrap().times().unwrap()[0].due;
    assert_eq!(due, "2025-10-14T23:59".parse().ok());
    let german = "Bewertet,Abgabe,Bestwertung,Bewertung,Name,ID\n\
        -,\"10. Oktober 2025, 12:00\",\"10,00\",,Ada Example,Teilnehmer/in31\n";
    let error = parse(german).unwrap_err().to_string();
    assert!(error.contains("columns were moved"), "{error}");
    let plain = "name,id,year,born,enrolled\nAda Example,s17,2,1 May 2005,1 Sep 2024\n";
    assert_eq!(people(plain), ["s17=Ada Example"]);
}
