BEGIN TRANSACTION;
CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, at TEXT NOT NULL,
        model TEXT NOT NULL, key TEXT NOT NULL, free INTEGER NOT NULL, usd REAL,
        assumed INTEGER NOT NULL DEFAULT 1, outcome TEXT NOT NULL DEFAULT 'open');
INSERT INTO "attempts" VALUES(1,1,'2026-12-25T10:39:59+00:00','fake-1','937a37e4bbbec7fea8177604',0,0.001219,1,'set aside');
INSERT INTO "attempts" VALUES(2,1,'2026-12-25T10:39:59+00:00','fake-1','5870e561f860533879ca1291',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(3,1,'2026-12-25T10:39:59+00:00','fake-1','14f11cca4fcbb5de969c696c',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(4,1,'2026-12-25T10:39:59+00:00','fake-1','2ffb4594e5baef7a36052a94',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(5,1,'2026-12-25T10:39:59+00:00','fake-1','d0e0e51754fd579899902b96',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(6,1,'2026-12-25T10:39:59+00:00','fake-1','9ad3192d08b24c7e780d96b0',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(7,1,'2026-12-25T10:39:59+00:00','fake-1','6741ad6bcebfb210b4ef8eb3',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(8,1,'2026-12-25T10:39:59+00:00','fake-1','ef02fdc727af274d5f39c762',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(9,1,'2026-12-25T10:39:59+00:00','fake-1','329f45de4bf58e470d5a48ea',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(10,1,'2026-12-25T10:39:59+00:00','fake-1','51eacf5bf694d663a40f8632',0,0.000112,0,'admitted');
INSERT INTO "attempts" VALUES(11,1,'2026-12-25T10:39:59+00:00','fake-1','01c8d21e0be4fcfd706392c0',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(12,1,'2026-12-25T10:39:59+00:00','fake-1','669ec0c243664c1cd26c6cbb',0,0.000111,0,'admitted');
INSERT INTO "attempts" VALUES(13,1,'2026-12-25T10:39:59+00:00','fake-1','2e1126f4906dff937d0f9145',0,0.000119,0,'admitted');
INSERT INTO "attempts" VALUES(14,1,'2026-12-25T10:39:59+00:00','fake-1','6ad1ef5ad6f9355d9d0e848f',0,0.000119,0,'admitted');
CREATE TABLE claims (project TEXT, key TEXT, run INTEGER, PRIMARY KEY (project, key));
CREATE TABLE runs (id INTEGER PRIMARY KEY, project TEXT NOT NULL, alive INTEGER NOT NULL);
INSERT INTO "runs" VALUES(1,'file:///project/snapshots/replies',0);
CREATE INDEX attempts_by_run ON attempts (run);
CREATE INDEX attempts_by_time ON attempts (at);
COMMIT;
PRAGMA user_version = 1;
