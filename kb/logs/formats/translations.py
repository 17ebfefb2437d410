"""The ways in which translated tools, such as gcc, make, MSBuild, apt and git, say that something failed.

Each list runs through German, French, Spanish, Portuguese, Italian, Dutch, Polish, Czech, Turkish, Russian,
Chinese, Japanese and Korean. Many entries are stems, which cover a word's forms.
"""

from kb.logs.formats.rule import Rule
from kb.logs.roles import LineRole

_ERROR = "fehler|erreur|errore|erro|fout|błąd|chyba|hata|ошибка|错误|錯誤|エラー|오류"
_FATAL = "schwerwiegend|fatale|krytyczn|onulmaz|фатальн|критическ|致命|치명적"
_FAILED = (
    "fehlgeschlagen|schlug fehl|gescheitert|fehler beim|échec|échoué|falló|fallo |fallid|ha fallado|error al "
    "|falha|falhou|erro ao|non riuscit|non è riuscit|fallit|errore durante|mislukt|nie powiod|nie udało|selhal"
    "|başarısız|не удалось|не удалась|сбой|не пройден|с ошибкой|ошибка при|ошибка сборки"
    "|失败|失敗|실패|지 못했습니다"
)
# Harmless sentences hold these too, so they count only beside a colon, as in `cp: impossible de créer…`.
_CANNOT = (
    "nicht möglich|nicht gefunden|keine berechtigung|verweigert|kein speicherplatz"
    "|impossible d|introuvable|aucun fichier|non accordée|refusé|aucun espace"
    "|no se puede|no se pudo|no se ha podido|no existe|no encontrad|denegad|rehusad|no queda espacio"
    "|não foi possível|não é possível|impossível|incapaz de|inexistente|não encontrad|negada|recusad|não há espaço"
    "|impossibile|non esistente|non trovat|negato|rifiutat|spazio esaurito"
    "|bestaat niet|niet gevonden|geweigerd|nie można|nie ma takiego|nie znaleziono|brak dostępu"
    "|nelze|neexistuje|odmítnut|bulunamadı|böyle bir dosya|engellendi"
    "|невозможно|не удаётся|не удается|не найден|нет такого|отказано|не осталось"
    "|无法|不能|無法|没有那个|沒有此一|未找到|找不到|权限不够|拒绝|拒絕|没有空间"
    "|できません|見つかりません|はありません|許可がありません|拒否され|수 없습니다|수 없음|없습니다|거부"
)
# German and Dutch put the object inside their "cannot", as in "Kann Datei nicht öffnen".
_CAN = "kann |können |konnte|kan |kon "
# French puts a space before a colon, which tells its "attention" from the English word.
_WARNING = (
    "warnung|avertissement|attention |aviso|advertencia|avviso|attenzione|waarschuwing|ostrzeżenie|varování"
    "|uyarı|предупреждение|警告|경고"
)
_CRASHED = (
    "speicherzugriffsfehler|erreur de segmentation|violación de segmento|falha de segmentação"
    "|errore di segmentazione|segmentatiefout|naruszenie ochrony pamięci|neoprávněný přístup do paměti"
    "|parçalama arızası|ошибка сегментирования|段错误|セグメンテーション違反|세그멘테이션 오류"
)
# Windows says this of a command that it lacks, with no colon.
_NO_COMMAND = (
    "ist entweder falsch geschrieben|pas reconnu en tant que commande|no se reconoce como un comando"
    "|reconhecido como um comando|riconosciuto come comando|wordt niet herkend als een interne"
    "|не является внутренней или внешней|不是内部或外部命令|内部コマンドまたは外部コマンド|내부 또는 외부 명령"
)
_NOTHING_TO_DO = "行うべき事はありません|할 일이 없습니다"
_BUILD = "build|compila|kompil|test|сборк|生成|建置|构建|编译|测试|ビルド|テスト|빌드"
_COLON = "[:\uff1a]"
# A runner's totals name failures even when there were none, as in "0 fehlgeschlagen" or "失败: 0".
_NOT_NONE = (
    rf"(?!.*(?:(?<![\d.])0 ?(?:\w++ )?\w{{0,2}}(?:{_FAILED})|(?:{_FAILED})\w*+(?: ?{_COLON})? *+0(?![\w.])))"
)

# A whole line of a few words may deny any failure, as "Keine Tests fehlgeschlagen" does.
_NONE_FAILED = (
    rf"(?i)(?:(?:keine?|aucun|ning[uú]n|nenhum|nessun|geen)[aeno]? (?:\w++ ){{0,2}}(?:{_FAILED})[\w ]{{0,20}}"
    r"|[\w\uff0c]{0,20}(?:[没沒]有失[败敗]|失敗はありません))[.!。]?$"
)


def _cues(words: str) -> str:
    """The scan puts only ASCII letters in lower case, so each word is also listed with its other capitals."""
    spellings = (each for word in words.split("|") for each in (word, word.capitalize(), word.upper()))
    return "|".join(dict.fromkeys(each.encode().lower().decode() for each in spellings))


RULES = [
    Rule(LineRole.PLAIN, _NOTHING_TO_DO, rf".*(?:{_NOTHING_TO_DO})"),
    Rule(LineRole.PLAIN, _cues(_FAILED), _NONE_FAILED),
    Rule(
        LineRole.WARNING,
        _cues(_WARNING),
        rf"(?i)(?:(?!.*(?:{_ERROR}|error) ?{_COLON}).{{0,300}}?[:\uff1a\])] ?)?(?:{_WARNING})"
        rf"(?: [A-Z]++\d++)? ?{_COLON}",
    ),
    Rule(LineRole.DIAGNOSTIC, _cues(_CRASHED), rf"(?i).{{0,300}}?(?:{_CRASHED})"),
    Rule(LineRole.DIAGNOSTIC, _cues(_NO_COMMAND), rf".{{0,300}}?(?:{_NO_COMMAND})"),
    # MSBuild's Spanish verdict starts with "ERROR", which is taken off as a log level.
    Rule(LineRole.WRAPPER, "al compilar", r"al compilar\.$"),
    # These are totals such as "2 Fehler", and short verdicts such as "ÉCHEC de la build."
    Rule(LineRole.WRAPPER, _cues(_ERROR), rf"(?i)[1-9]\d*+ ?[个個]?\s?(?:{_ERROR})[sn]?(?:\(s\))?$"),
    Rule(
        LineRole.WRAPPER,
        _cues(_FAILED),
        rf"(?i)(?=(?:[^\W\d]{{1,16}}+ ?){{1,4}}+[.!。]?$)(?=.*(?:{_BUILD})).*(?:{_FAILED})",
    ),
    Rule(
        LineRole.DIAGNOSTIC,
        _cues(f"{_ERROR}|{_FATAL}|error fatal"),
        rf"(?i)(?:.*[:\uff1a\])] ?)?(?:(?:{_FATAL})\w*?(?: ?(?:{_ERROR}))?|(?:{_ERROR}|error(?= fatal))(?: fatale?)?)"
        rf"(?: [A-Z]++\d++)? ?{_COLON} {{0,2}}[^\s\d]",
    ),
    Rule(LineRole.COMPLAINT, _cues(_FAILED), rf"(?i)(?=.{{0,300}}?(?<![a-z_/.-])(?:{_FAILED})){_NOT_NONE}"),
    Rule(LineRole.COMPLAINT, _cues(_CANNOT), rf"(?i)(?=.*{_COLON}).{{0,300}}?(?<![a-z_/.-])(?:{_CANNOT})"),
    Rule(
        LineRole.COMPLAINT, _cues(_CAN), rf"(?i)(?=.*{_COLON})(?>.{{0,300}}?\b(?:{_CAN})).*\b(?:nicht|niet)\b"
    ),
]
