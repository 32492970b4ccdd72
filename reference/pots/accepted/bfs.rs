// Breadth-first search over what the two pots hold.
use std::collections::{HashSet, VecDeque};

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let numbers: Vec<u32> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let (a, b, c) = (numbers[0], numbers[1], numbers[2]);

    let mut seen = HashSet::from([(0, 0)]);
    let mut queue = VecDeque::from([((0, 0), Vec::new())]);
    while let Some(((x, y), path)) = queue.pop_front() {
        if x == c || y == c {
            println!("{}\n{}", path.len(), path.join("\n"));
            return;
        }
        let (right, left) = (u32::min(x, b - y), u32::min(y, a - x));
        for (step, state) in [
            ("FILL(1)", (a, y)),
            ("FILL(2)", (x, b)),
            ("DROP(1)", (0, y)),
            ("DROP(2)", (x, 0)),
            ("POUR(1,2)", (x - right, y + right)),
            ("POUR(2,1)", (x + left, y - left)),
        ] {
            if seen.insert(state) {
                queue.push_back((state, [&path[..], &[step]].concat()));
            }
        }
    }
    println!("impossible");
}
