BEGIN TRANSACTION;
CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, at TEXT NOT NULL,
        model TEXT NOT NULL, key TEXT NOT NULL, free INTEGER NOT NULL, usd REAL,
        assumed INTEGER NOT NULL DEFAULT 1, outcome TEXT NOT NULL DEFAULT 'open');
INSERT INTO "attempts" VALUES(1,1,'2026-12-29T22:56:34+00:00','fake-1','18f1f7432b658aadf102fe7b',0,0.001219,1,'set aside');
INSERT INTO "attempts" VALUES(2,1,'2026-12-29T22:56:34+00:00','fake-1','2e000215270041fba0d6498c',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(3,1,'2026-12-29T22:56:34+00:00','fake-1','509c19c830c7006de2702686',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(4,1,'2026-12-29T22:56:34+00:00','fake-1','bf4f1e195d56bb3efaa3fa45',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(5,1,'2026-12-29T22:56:34+00:00','fake-1','4a4a5904bb19f60874d864c2',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(6,1,'2026-12-29T22:56:34+00:00','fake-1','508a143cf8d53983c1002716',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(7,1,'2026-12-29T22:56:34+00:00','fake-1','c8edf33bd8ba5fa4174dc601',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(8,1,'2026-12-29T22:56:34+00:00','fake-1','6876913accfa89b12de1e0bd',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(9,1,'2026-12-29T22:56:34+00:00','fake-1','4a7f5012b05de5020c1abdc1',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(10,1,'2026-12-29T22:56:34+00:00','fake-1','7970ea09120927002f021a04',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(11,1,'2026-12-29T22:56:34+00:00','fake-1','02f746744d23b8673b23c4a6',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(12,1,'2026-12-29T22:56:34+00:00','fake-1','6618a439fe72a5b51494bc7f',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(13,1,'2026-12-29T22:56:34+00:00','fake-1','16b68705bdf5ac68abb677c0',0,0.000119,0,'admitted');
INSERT INTO "attempts" VALUES(14,1,'2026-12-29T22:56:34+00:00','fake-1','41a1a730bf75241cffbd42dd',0,0.000119,0,'admitted');
INSERT INTO "attempts" VALUES(15,2,'2026-12-29T22:56:34+00:00','fake-1','18f1f7432b658aadf102fe7b',0,0.000111,0,'admitted');
CREATE TABLE claims (project TEXT, key TEXT, run INTEGER, PRIMARY KEY (project, key));
CREATE TABLE runs (id INTEGER PRIMARY KEY, project TEXT NOT NULL, alive INTEGER NOT NULL);
INSERT INTO "runs" VALUES(1,'file:///project/snapshots/replies',0);
INSERT INTO "runs" VALUES(2,'file:///project/snapshots/replies',0);
CREATE TABLE totals (run, day, free, calls, spent, under_way, PRIMARY KEY (run, day, free));
INSERT INTO "totals" VALUES(1,'2026-12-29',0,14,2682000000,0);
INSERT INTO "totals" VALUES(2,'2026-12-29',0,1,111000000,0);
CREATE INDEX attempts_by_run ON attempts (run);
CREATE INDEX attempts_by_time ON attempts (at);
CREATE INDEX totals_by_day ON totals (day);
CREATE TRIGGER reserved AFTER INSERT ON attempts BEGIN INSERT INTO totals SELECT new.run, substr(new.at, 1, 10), new.free, 1,
        1 * CAST(round(coalesce(new.usd, 0) * 1e12) AS INTEGER), 1 * CAST(round(coalesce(new.usd, 0) * 1e12) AS INTEGER) * (new.outcome = 'open')  WHERE true
    ON CONFLICT (run, day, free) DO UPDATE SET calls = calls + excluded.calls,
        spent = spent + excluded.spent, under_way = under_way + excluded.under_way; END;
CREATE TRIGGER settled AFTER UPDATE ON attempts BEGIN INSERT INTO totals SELECT old.run, substr(old.at, 1, 10), old.free, -1,
        -1 * CAST(round(coalesce(old.usd, 0) * 1e12) AS INTEGER), -1 * CAST(round(coalesce(old.usd, 0) * 1e12) AS INTEGER) * (old.outcome = 'open')  WHERE true
    ON CONFLICT (run, day, free) DO UPDATE SET calls = calls + excluded.calls,
        spent = spent + excluded.spent, under_way = under_way + excluded.under_way; INSERT INTO totals SELECT new.run, substr(new.at, 1, 10), new.free, 1,
        1 * CAST(round(coalesce(new.usd, 0) * 1e12) AS INTEGER), 1 * CAST(round(coalesce(new.usd, 0) * 1e12) AS INTEGER) * (new.outcome = 'open')  WHERE true
    ON CONFLICT (run, day, free) DO UPDATE SET calls = calls + excluded.calls,
        spent = spent + excluded.spent, under_way = under_way + excluded.under_way; END;
CREATE TRIGGER cancelled AFTER DELETE ON attempts BEGIN INSERT INTO totals SELECT old.run, substr(old.at, 1, 10), old.free, -1,
        -1 * CAST(round(coalesce(old.usd, 0) * 1e12) AS INTEGER), -1 * CAST(round(coalesce(old.usd, 0) * 1e12) AS INTEGER) * (old.outcome = 'open')  WHERE true
    ON CONFLICT (run, day, free) DO UPDATE SET calls = calls + excluded.calls,
        spent = spent + excluded.spent, under_way = under_way + excluded.under_way; END;
COMMIT;
PRAGMA user_version = 1;
