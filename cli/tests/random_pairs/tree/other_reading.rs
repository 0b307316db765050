//! A reading that the manual allows a synthesis tool, in a form that a simulator can run.

use super::{Case, Design, Driver, Expression, Hiding, Pragma, Statement};

impl Design {
    /// Decides whatever has two readings against the simulator's habit.
    pub fn other_reading(&self) -> Self {
        let mut other = self.clone();
        for signal in &mut other.signals {
            let driver = &mut signal.driver;
            match driver {
                Driver::Ram(ram) if ram.racing => ram.writers.reverse(),
                Driver::ListedBlock { complete, .. } => *complete = true,
                Driver::Temporary { read_first, .. } => *read_first = false,
                _ => {}
            }
            driver.for_each_case(&mut obey_pragma);
            if let Some(body) = driver.statement() {
                body.for_each(&mut reread);
            }
        }
        other
    }
}

fn reread(statement: &mut Statement) {
    match statement {
        Statement::Hidden(Hiding::IfdefSynthesis, inner) => *statement = (**inner).clone(),
        Statement::Hidden(..) => *statement = Statement::Keep,
        // So that an X takes the other arm.
        Statement::If(condition, arms) => {
            *condition = Expression::unary("!", condition.clone());
            arms.reverse();
        }
        _ => {}
    }
}

fn obey_pragma(case: &mut Case) {
    let Some(Pragma::Comment(words) | Pragma::Attribute(words) | Pragma::Keyword(words)) =
        case.pragma.take()
    else {
        return;
    };
    if words.contains("parallel_case") || words == "unique" {
        case.arms.reverse();
    }
    if words != "parallel_case" {
        let anything = Statement::Assign(Expression::Unknown { width: 4 });
        case.default.get_or_insert(Box::new(anything));
    }
}
