"""The trials. The rule in all of them: the target holds its old rows or its checked new rows, always."""

import csv
import math
import os
import random
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial

import sqlassay
from fault_suite.dimension import reset_dimension
from fault_suite.scenarios import BAD, GOOD, ILLEGAL, OLD, RIVAL
from harness.lab import write_files
from sqlassay.dialect import load_dialect


def _values(rows):
    return ", ".join(f"({key}, '{note}')" for key, note in rows)


class Trials:
    """Runs one scenario's trials. Of the possible trials of each kind it takes one in `stride`, seeded.

    An engine that needs other SQL or fewer trials has a module of its name here, with a subclass of this name.
    """

    # Engines treat a statement that cannot be bound differently from one that fails as it runs.
    failures = {"unbound": "SELECT * FROM no_such_table", "runtime": "SELECT CAST(note AS int) FROM bystander"}  # noqa: RUF012
    reached = "SELECT 'reached' || '!'"
    change_of_source = "{}"
    naive_load = ("BEGIN", "DELETE FROM gold.shop_t", "INSERT INTO gold.shop_t SELECT * FROM origin", "COMMIT")
    naive_violations = frozenset({"statement fails", "runs overlap", "reader polls"})

    def __init__(self, lab, scenario, stride=1, statements=None):
        self.lab, self.database, self.scenario, self.stride = lab, lab.database, scenario, stride
        write_files(lab.folder, scenario.files)
        compiled = sqlassay.compile(lab.folder, dialects=lab.dialect)
        self.statements = list(statements or compiled.statements[f"{lab.dialect}/{scenario.script}.sql"])
        self.refused = [BAD] if statements is None else []
        self.refused += [] if scenario.is_view or scenario.needs_files else [ILLEGAL]
        self.counts, self.violations = Counter(), []
        self.database.create("origin", {"id": "int", "note": "text"})
        self.database.create("bystander", {"note": "text"}, [("x",)])

    def _script(self, statements):
        return "".join(f"{statement}{load_dialect(self.lab.dialect).terminator}\n" for statement in statements)

    def run_all(self):
        self.undisturbed()
        self.each_statement_fails()
        self.client_is_killed()
        self.bad_run_follows_good()
        self.runs_overlap()
        self.both_read_their_target()
        self.earlier_run_is_slower()
        self.reader_polls()
        return self

    def _sampled(self, trials):
        every = list(trials)
        return random.Random(self.scenario.name).sample(every, math.ceil(len(every) / self.stride))

    def _start(self, origin, old=OLD):
        """A second table is empty in most trials, and missing in the rest."""
        if self.scenario.strategy == "scd2":
            reset_dimension(self.database, old)
            self.database.execute(self._fill(origin))
            return
        self._reset(origin, old)
        if self.scenario.second:
            is_missing = self.counts["statement fails"] and self.counts.total() % 3 == 0
            with suppress(self.database.driver_error):
                self.database.execute("DROP TABLE beside" if is_missing else "DELETE FROM beside")

    def _reset(self, origin, old=OLD):
        key = self.scenario.key
        table = f"""CREATE TABLE gold.shop_t ({key} int CHECK ({key} > 0), note text);
            {f"INSERT INTO gold.shop_t VALUES {_values(old)};" if old else ""}"""
        view = f"CREATE VIEW gold.shop_t AS SELECT * FROM (VALUES {_values(OLD)}) AS v (id, note);"
        self.database.execute(f"""
            DROP VIEW IF EXISTS seen; DROP SCHEMA IF EXISTS gold CASCADE; CREATE SCHEMA gold;
            {view if self.scenario.is_view else table}
            CREATE VIEW seen AS SELECT * FROM gold.shop_t;
            {self._fill(origin)}""")
        if self.scenario.needs_files:
            write_files(self.lab.folder, {"t/t.csv": "id,note\n" + "".join(f"{key},{note}\n" for key, note in old)})

    @staticmethod
    def _fill(origin):
        return f"DELETE FROM origin; INSERT INTO origin VALUES {_values(origin)}"

    def _target(self, connection=None):
        if self.scenario.needs_files:
            lines = (self.lab.folder / "t/t.csv").read_text().splitlines()
            return sorted((int(key), note) for key, note in csv.reader(lines[1:]))
        ask = (lambda query: connection.execute(query).fetchall()) if connection else self.database.rows
        rows = sorted(ask("SELECT * FROM seen"))
        return self._in_step(rows, ask) if self.scenario.second else rows

    def _in_step(self, rows, ask):
        """The target's rows, if the second table agrees with them. One query reads both, unless that is missing."""
        second = []
        with suppress(self.database.driver_error):
            both = sorted(
                ask(f"SELECT id, note, 1 FROM seen UNION ALL {self.scenario.second_rows}"),
                key=lambda row: (row[0], str(row[1])),
            )
            rows, second = ([(key, str(note)) for key, note, origin in both if origin == n] for n in (1, 2))
        found = second if self.scenario.second == "quarantine" else [mark for _, mark in second[-1:]]
        return rows if found == self.scenario.second_for(rows) else [*rows, "out of step with", *second]

    def _expect(self, kind, detail, *allowed, found=None):
        found = self._target() if found is None else found
        self.counts[kind] += 1
        if found not in allowed:
            self.violations.append(f"{self.scenario.name}, {kind}, {detail}: the target holds {found}")
        return found

    def _client(self, statements, on_error="continue"):
        return self.database.run_client(self._script(statements), self.lab.folder, on_error)

    def _judge(self, kind, detail, done, origin):
        """A run must also not claim what did not happen."""
        new = self.scenario.loaded(OLD, origin) if origin == GOOD else OLD
        write = self.database.parse_report(done.stdout).get(self.scenario.write)
        claimed = write is not None and write.status == "pass"
        self._expect(kind, detail, *([new] if claimed else [OLD, new]))
        if claimed and origin != GOOD:
            self.violations.append(f"{self.scenario.name}, {kind}, {detail}: reported a write of refused rows")

    def undisturbed(self):
        """Without this, a script that never wrote would pass every other trial."""
        for on_error in self.database.error_modes:
            for origin in (GOOD, *self.refused):
                self._start(origin)
                done = self._client(self.statements, on_error)
                self._expect(
                    "undisturbed", (on_error, origin), self.scenario.loaded(OLD, GOOD) if origin == GOOD else OLD
                )
                if on_error == "stop" and (done.returncode == 0) != (origin == GOOD):
                    self.violations.append(f"{self.scenario.name}: exit {done.returncode} on {origin}")
                if origin == BAD and not self.database.parse_report(done.stdout):
                    self.violations.append(f"{self.scenario.name}: a failed check stopped the client ({on_error})")

    def _with_failure(self, index, failure):
        return [*self.statements[:index], self.failures[failure], *self.statements[index + 1 :]]

    def each_statement_fails(self):
        ways = [(mode, failure) for mode in self.database.error_modes for failure in self.failures]
        ways.remove(("stop", "runtime"))  # a client that stops does so on either
        origins = [GOOD, *self.refused]
        trials = ((i, way, rows) for way in ways for rows in origins for i in range(len(self.statements)))
        for index, (on_error, failure), origin in self._sampled(trials):
            self._start(origin)
            done = self._client(self._with_failure(index, failure), on_error)
            self._judge("statement fails", (index, on_error, failure, origin), done, origin)

    def client_is_killed(self):
        new = self.scenario.loaded(OLD, GOOD)
        for origin, count in self._sampled((rows, n) for rows in (GOOD, BAD) for n in range(1, len(self.statements))):
            if origin == BAD and BAD not in self.refused:
                continue
            self._start(origin)
            self._kill_after(self.statements[:count])
            left = self._expect("client is killed", (count, origin), OLD, *([new] if origin == GOOD else []))
            self.database.execute(self._fill(GOOD))
            done = self._client(self.statements, "stop")
            self._expect("rerun after a kill", (count, origin, done.stderr), self.scenario.loaded(left, GOOD))

    def _kill_after(self, statements):
        command, pipe = self.database.client("continue"), subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, cwd=self.lab.folder
        ) as client:
            client.stdin.write(self._script([*statements, self.reached]).encode())
            client.stdin.flush()
            # In a transaction that an error has ended, the marker errs too.
            reached = any(b"reached!" in line or b"aborted" in line for line in client.stdout)
            client.kill()
        assert reached

    def bad_run_follows_good(self):
        """In one session, so that whatever the first run left could pass for the second's."""
        if BAD not in self.refused or self.scenario.is_view:  # a view shows the bad rows as soon as they exist
            return
        bad = [(key + 10, note) for key, note in BAD] if self.scenario.second == "watermark" else BAD
        seconds = [self._with_failure(index, "unbound") for index in range(len(self.statements))]
        for number, second in [(None, self.statements), *self._sampled(enumerate(seconds))]:
            self._start(GOOD)
            done = self._client([*self.statements, self._fill(bad), "SELECT 'second run'", *second])
            self._expect("bad run follows good", number, self.scenario.loaded(OLD, GOOD))
            write = self.database.parse_report(done.stdout.rpartition("second run")[2]).get(self.scenario.write)
            if write and write.status == "pass":
                self.violations.append(f"{self.scenario.name}: the second run, failing {number}, showed the first's")

    def _connect(self):
        connection = self.database.connect()
        if self.scenario.needs_files:
            connection.execute(f"SET VARIABLE sqlassay_root = '{self.lab.folder}'")
        return connection

    def _session(self, origin):
        """A connection with an `origin` of its own."""
        connection = self._connect()
        connection.execute(f"CREATE TEMP TABLE origin AS SELECT * FROM (VALUES {_values(origin)}) AS v (id, note)")
        return connection

    def _execute(self, connection, statements, after_each=lambda: None):
        for statement in statements:
            with suppress(self.database.driver_error):
                connection.execute(statement)
            after_each()

    def _overlap(self, first, second, count, before=lambda: None, after=lambda: None):
        """A whole rival run starts after `count` statements of a first, which goes on once the rival ends or waits."""

        def compete():
            with suppress(self.database.driver_error):
                before()
            self._execute(second, self.statements)
            with suppress(self.database.driver_error):
                after()

        with closing(first), closing(second):
            self._execute(first, self.statements[:count])
            rival = threading.Thread(target=compete)
            rival.start()
            while rival.is_alive() and not self.database.has_waiting_session():
                rival.join(0.01)
            self._execute(first, self.statements[count:])
            rival.join()

    def runs_overlap(self):
        if self.scenario.is_view:  # both would define the same view
            return
        loaded, points = self.scenario.loaded, range(1, len(self.statements))
        cases = [(OLD, GOOD), ([], GOOD), *([(OLD, BAD)] if BAD in self.refused else [])]
        for (old, origin), count in self._sampled((case, n) for case in cases for n in points):
            self._start(GOOD, old)
            self._overlap(self._session(origin), self._session(RIVAL), count)
            orders = [[RIVAL], *([[GOOD], [GOOD, RIVAL], [RIVAL, GOOD]] if origin == GOOD else [[]])]
            allowed = [loaded(loaded(old, a), b[0]) if b else loaded(old, a) for a, *b in filter(None, orders)]
            self._expect("runs overlap", (count, old, origin), *allowed, *([old] if [] in orders else []))

    def _points_after_reading(self):
        """Whatever the stride, one of them is between the first run's build and its write."""
        write = f"-- {self.scenario.write} (write"
        before_write = [index for index, statement in enumerate(self.statements) if write in statement][:1]
        return sorted({*self._sampled(range(1, len(self.statements))), *before_write})

    def both_read_their_target(self):
        """Two runs each append what the target lacks of the same rows."""
        tops_up = self.scenario.strategy in ("top up", "scd2") or self.scenario.second == "watermark"
        for count in self._points_after_reading() if tops_up else ():
            self._start(GOOD)
            self._overlap(self._session(GOOD), self._session(GOOD), count)
            self._expect("both read their target", count, self.scenario.loaded(OLD, GOOD))

    def earlier_run_is_slower(self):
        """The source changes under a first run. Once a later run has written the newer rows, they stay."""
        scenario = self.scenario
        if scenario.strategy != "replace" or scenario.is_view or scenario.script == "test":
            return
        for count in self._points_after_reading():
            self._start(GOOD)
            seen = []
            change = partial(self.database.execute, self.change_of_source.format(self._fill(RIVAL)))
            self._overlap(
                self._connect(), self._connect(), count, change, lambda seen=seen: seen.append(self._target())
            )
            self._expect("earlier run is slower", count, *([RIVAL] if RIVAL in seen else [GOOD, RIVAL]))

    def reader_polls(self):
        """From a second connection: after each statement, and all the while from a thread."""
        trials = [(origin, self.statements) for origin in (GOOD, *self.refused)]
        trials += self._sampled((GOOD, self._with_failure(i, "unbound")) for i in range(len(self.statements)))
        for number, (origin, statements) in enumerate(trials):
            self._start(origin)
            seen = self._watch(statements)
            allowed = [OLD, self.scenario.loaded(OLD, GOOD) if origin == GOOD else OLD]
            self._expect("reader polls", number, *allowed, found=next((r for r in seen if r not in allowed), OLD))

    def _watch(self, statements):
        seen, finished = [], threading.Event()
        with closing(self._connect()) as writer, closing(self.database.connect()) as reader:
            looked = threading.Semaphore(0)

            def poll():
                while not finished.is_set():
                    try:
                        seen.append(self._target(reader))
                    except self.database.driver_error as error:
                        seen.append(str(error))
                    looked.release()
                    time.sleep(0.0005)

            def await_a_fresh_look():
                while looked.acquire(blocking=False):
                    pass
                # The reader of a view that is being replaced waits for the commit.
                looked.acquire(timeout=0.2)
                looked.acquire(timeout=0.2)

            thread = threading.Thread(target=poll)
            thread.start()
            self._execute(writer, statements, await_a_fresh_look)
            writer.close()
            finished.set()
            thread.join()
        return seen


def stride():
    """FAULT_STRIDE=1 runs every trial."""
    return int(os.environ.get("FAULT_STRIDE") or (15 if os.environ.get("CI") else 150))
