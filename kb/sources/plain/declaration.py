from kb.sources.kinds import CsvReader, JsonReader, SourceKind
from kb.sources.plain import foreign_json, records, spreadsheet

KIND = SourceKind(
    name="plain",
    label="Your own list",
    files="CSV or JSON Lines with id, title and body, and if you like status, affects, fixed_in, platforms "
    "and workaround",
    readers=(
        JsonReader(foreign_json.is_record, records.read, rank=9),
        CsvReader(spreadsheet.is_spreadsheet, spreadsheet.read_row, spreadsheet.fields_of, rank=9),
    ),
)
