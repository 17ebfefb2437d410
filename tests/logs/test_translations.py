"""A translated tool's failure is a failure, and its success is none."""

import pytest

from tests.logs.logs import ROUTINE, causes, failures


@pytest.mark.parametrize("filler", ["", ROUTINE], ids=["short", "long"])
@pytest.mark.parametrize(
    "line",
    [
        "a.c:1:10: schwerwiegender Fehler: pump.h: Datei oder Verzeichnis nicht gefunden",
        "Schwerwiegend: Kein Git-Repository (oder irgendeines der Elternverzeichnisse): .git",
        "Der Upload der Artefakte ist fehlgeschlagen",
        "tar: site.tgz: Kann Datei nicht öffnen",
        "a.c:1:10: erreur fatale : pump.h : Aucun fichier ou dossier de ce type",
        "make : *** Aucune règle pour fabriquer la cible « all ». Arrêt.",
        "E: Échec du téléchargement de certains fichiers",
        "cp: no se puede crear el fichero regular 'a': Permiso denegado",
        "Falha ao enviar algumas referências para o servidor",
        "rm: impossibile rimuovere 'a': Permesso negato",
        "E: Не удалось найти пакет pump",
        "НЕ УДАЛОСЬ подключиться к базе данных",
        "致命错误：不是 git 仓库（或者任何父目录）：.git",
        "连接数据库失败",
        "Main.java:3: エラー: シンボルを見つけられません",
        "bash: pump: コマンドが見つかりません",
        "데이터베이스 연결에 실패했습니다",
        "Speicherzugriffsfehler (Speicherabzug geschrieben)",
        "段错误 (核心已转储)",
        "Ошибка сегментирования (стек памяти сброшен на диск)",
        'Der Befehl "pump" ist entweder falsch geschrieben oder',
        "'pump' 不是内部或外部命令",
        "FEHLER:  Relation »pump« existiert nicht",
        "Keine Verbindung zum Server, Upload fehlgeschlagen",
        "Attention: failed to connect to the database",
    ],
)
def test_a_translated_error_is_a_cause(line, filler):
    assert causes(filler, line, filler) == [line]


@pytest.mark.parametrize(
    "line",
    [
        "make: *** [Makefile:2: all] Fehler 1",
        "make : *** [Makefile:2 : all] Erreur 2",
        "make[1]: *** [Makefile:2：all] 错误 1",
        "Fehler beim Buildvorgang.",
        "ÉCHEC de la build.",
        "ERROR al compilar.",
        "Compilazione NON RIUSCITA.",
        "Ошибка сборки.",
        "生成失败。",
        "ビルドに失敗しました。",
        "2 Fehler",
        "1 Erreur(s)",
        "1 个错误",
    ],
)
def test_a_translated_closing_line_fails_a_job_and_follows_from_its_error(line):
    error = "pump.c:14:9: Fehler: »valve« nicht deklariert"
    assert causes(ROUTINE, line)
    assert causes(ROUTINE, error, ROUTINE, line) == [error]


@pytest.mark.parametrize(
    "line",
    [
        "Der Buildvorgang wurde erfolgreich ausgeführt.",
        "    0 Fehler",
        "Erstellen: 3 erfolgreich, 0 fehlgeschlagen, 0 übersprungen",
        "========== Erstellen: 1 erfolgreich, Fehler bei 0, 0 aktuell ==========",
        "Réussi!  - échec :     0, réussite :     5, ignorée(s) :     0",
        "Aprovado!  – Com falha:     0, Aprovado:     5",
        "Пройден!   : не пройдено     0, пройдено     5",
        "已通过! - 失败:     0，通过:     5",
        "========== 生成: 成功 1 个，失败 0 个，最新 0 个 ==========",
        "========== ビルド: 1 正常終了、0 失敗、0 更新不要 ==========",
        "✓ meldet, wenn der Upload fehlgeschlagen ist",
        "12:00:01 INFO 连接失败时将自动切换",
        "Downloading fallout-2.1.tar.gz",
        "a.c:3:1: Warnung: Variable »x« kann nicht initialisiert sein [-Wmaybe-uninitialized]",
        "警告: 无法找到可选的配置文件",
        "make: 'all' に対して行うべき事はありません.",
        "make: 'all'을(를) 위해 할 일이 없습니다.",
        "Keine Tests fehlgeschlagen",
        "Aucun échec détecté",
        "没有失败",
        "テストの失敗はありません",
        "HEAD is now at 1a2b3c4 修复登录失败的问题",
        "HEAD is now at 1a2b3c4 Export: failed to write the invoice",
        'Commit message: "Fehler beim Export behoben"',
        "Author: Maria Falhauber <maria@example.com>",
    ],
)
def test_a_translated_success_is_no_failure(line):
    assert failures(ROUTINE, line, ROUTINE) == []
