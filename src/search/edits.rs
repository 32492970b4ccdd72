//! Makes a failing input smaller, knowing only that it is lines of words.

/// What became of an edited input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    Illegal,
    Passes,
    Fails,
}

type Lines = Vec<Vec<String>>;

/// The line and the word of a number that may count what is removed.
type Count = Option<(usize, usize)>;

/// Offers ever smaller edits of `input` to `attempt`, going on from each that fails, until none does.
pub(super) fn reduce<E>(
    input: &str,
    attempt: impl FnMut(&str) -> Result<Trial, E>,
) -> Result<(), E> {
    let words = |line: &str| line.split(' ').map(str::to_owned).collect();
    let mut editor = Editor {
        lines: input.lines().map(words).collect(),
        attempt,
    };
    loop {
        let before = editor.lines.clone();
        editor.thin_out(None)?;
        for line in 0..editor.lines.len() {
            editor.thin_out(Some(line))?;
        }
        for line in 0..editor.lines.len() {
            for word in 0..editor.lines[line].len() {
                editor.lower(line, word)?;
            }
        }
        if editor.lines == before {
            return Ok(());
        }
    }
}

struct Editor<F> {
    lines: Lines,
    attempt: F,
}

impl<E, F: FnMut(&str) -> Result<Trial, E>> Editor<F> {
    /// Tries `edited`, and goes on from it if it fails.
    fn try_out(&mut self, edited: Lines) -> Result<Trial, E> {
        let text = String::from_iter(edited.iter().map(|words| words.join(" ") + "\n"));
        let trial = (self.attempt)(&text)?;
        if trial == Trial::Fails {
            self.lines = edited;
        }
        Ok(trial)
    }

    /// Removes the words of `line`, or else whole lines: halves, then quarters, and so on.
    fn thin_out(&mut self, line: Option<usize>) -> Result<(), E> {
        let length = |lines: &Lines| line.map_or(lines.len(), |line| lines[line].len());
        // A count stands at the top, or just before what it counts.
        let headers = line
            .and_then(|it| it.checked_sub(1))
            .filter(|&it| it > 0)
            .into_iter()
            .chain([0]);
        let places = headers.flat_map(|header| (0..3).map(move |word| Some((header, word))));
        let mut counts = Vec::from_iter(places.chain([None]));
        let (mut size, mut is_count_known) = (length(&self.lines) / 2, false);
        while size > 0 {
            let mut end = length(&self.lines);
            while end > 0 {
                let chunk = end.saturating_sub(size)..end;
                end = chunk.start;
                let mut rest = self.lines.clone();
                match line {
                    Some(line) => drop(rest[line].drain(chunk.clone())),
                    None => drop(rest.drain(chunk.clone())),
                }
                if length(&rest) == 0 {
                    continue;
                }
                for index in 0..counts.len() {
                    let Some(edited) = recounted(&rest, counts[index], chunk.len()) else {
                        continue;
                    };
                    match self.try_out(edited)? {
                        Trial::Fails => {
                            counts[..=index].rotate_right(1);
                            is_count_known = true;
                            break;
                        }
                        Trial::Passes if is_count_known => break,
                        Trial::Passes | Trial::Illegal => {}
                    }
                }
            }
            size = (size / 2).min(length(&self.lines).div_ceil(2));
        }
        Ok(())
    }

    /// Brings a number as close to 0 as it can be, short of 0.
    fn lower(&mut self, line: usize, word: usize) -> Result<(), E> {
        let number: i64 = self.lines[line][word].parse().unwrap_or(0);
        let size = number.unsigned_abs();
        let mut fails = |lower: u64| {
            let mut edited = self.lines.clone();
            edited[line][word] = (lower as i64 * number.signum()).to_string();
            Ok(self.try_out(edited)? == Trial::Fails)
        };
        // A search by halves is worth its runs only if the number can be lowered at all.
        let mut passing = 0;
        for guess in [
            1,
            2,
            3,
            size / 10,
            size / 2,
            size.saturating_sub(2),
            size.saturating_sub(1),
        ] {
            if !(passing + 1..size).contains(&guess) {
                continue;
            }
            if !fails(guess)? {
                passing = guess;
                continue;
            }
            let mut failing = guess;
            while failing - passing > 1 {
                let middle = passing.midpoint(failing);
                *(if fails(middle)? {
                    &mut failing
                } else {
                    &mut passing
                }) = middle;
            }
            break;
        }
        Ok(())
    }
}

/// `lines` with `removed` taken from a `count`; none if that is no such number.
fn recounted(lines: &Lines, count: Count, removed: usize) -> Option<Lines> {
    let Some((line, word)) = count else {
        return Some(lines.clone());
    };
    let number = lines.get(line)?.get(word)?.parse::<usize>().ok()?;
    let mut edited = lines.clone();
    edited[line][word] = number.checked_sub(removed)?.to_string();
    Some(edited)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::convert::Infallible;

    use super::*;

    /// What a count and that many numbers are reduced to, and how many different inputs that took.
    fn reduced(seed: u64, separator: &str, fails: fn(&[u64]) -> bool) -> (Vec<u64>, usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        let numbers = Vec::from_iter((0..60).map(|_| random.u64(1..=1000).to_string()));
        let (mut last, mut tried) = (Vec::new(), HashSet::new());
        let Ok(()) = reduce(&format!("60\n{}\n", numbers.join(separator)), |input| {
            tried.insert(input.to_owned());
            let all = Vec::from_iter(input.split_whitespace().flat_map(str::parse::<u64>));
            Ok::<_, Infallible>(match all.split_first() {
                Some((&count, rest)) if count != rest.len() as u64 || count == 0 => Trial::Illegal,
                Some((_, rest)) if fails(rest) => {
                    last = rest.to_vec();
                    Trial::Fails
                }
                _ => Trial::Passes,
            })
        });
        (last, tried.len())
    }

    #[test]
    fn sixty_numbers_shrink_to_the_least_that_fail_in_few_trials() {
        for (seed, separator) in (0..20).zip([" ", "\n"].into_iter().cycle()) {
            let (large, trials) = reduced(seed, separator, |it| it.iter().any(|&n| n > 700));
            assert!(large == [701] && trials < 60, "{large:?} in {trials}");
            let (unsorted, trials) = reduced(seed, separator, |it| !it.is_sorted());
            assert!(
                unsorted == [2, 1] && trials < 80,
                "{unsorted:?} in {trials}"
            );
        }
    }
}
